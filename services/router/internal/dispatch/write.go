package dispatch

import (
	"context"
	"slices"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/descriptor"
	"github.com/hengedb/henge/pkg/environment"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/link"
	"github.com/hengedb/henge/pkg/quorum"
)

// Write hands a write to a coordinator, and to the next if that one fails it. It does not block.
// Sending a write twice is harmless, since its entries carry its timestamp.
func (d *Dispatcher) Write(ctx context.Context, write *clusterv1.Write, done link.Done) {
	ctx, span := d.env.StartSpan(ctx, "router.write")
	d.writes.Add(ctx, 1)
	(&forwarding{Dispatcher: d, ctx: ctx, span: span, write: write, done: done}).begin()
}

// bystanders returns a few nodes that are up and could keep hints for the site's replicas.
func (d *Dispatcher) bystanders(site catalog.Site) (links []link.Replica) {
	const enough = 3
	nodes := site.Snapshot.Nodes
	first := int(uint64(site.Token) % uint64(len(nodes)))
	for i := 0; i < len(nodes) && len(links) < enough; i++ {
		if node := nodes[(first+i)%len(nodes)]; descriptor.On(site.Range, node.Id) == nil && node.State == hengev1.NodeState_NODE_STATE_UNSPECIFIED {
			if l := d.nodes.Get(site.Snapshot.Endpoint(node.Id), link.Quick); l.Up() {
				links = append(links, link.Replica{Link: l})
			}
		}
	}
	return links
}

// forwarding is one write on its way. It has one attempt in flight at a time.
type forwarding struct {
	*Dispatcher
	ctx   context.Context
	span  environment.Span
	write *clusterv1.Write
	done  link.Done
	// tries counts the descriptors that it has been sent under.
	tries int

	site    catalog.Site
	quorum  quorum.Quorum
	request *clusterv1.Request

	untried []link.Replica
	// unknown is the error of an attempt that may have written. No later refusal can undo that.
	unknown error
	// refusal is what a coordinator said of its replicas.
	refusal error
}

func (w *forwarding) begin() {
	write, datacenter := w.write, w.write.Target.GetDatacenter()
	var err error
	if w.site, err = w.locate(write.Target, write.Entries[0].Key); err == nil {
		w.quorum, err = quorum.ForWrite(write.Consistency, w.site.Range, datacenter)
	}
	if err != nil {
		w.finish(err)
		return
	}
	w.site.Label(w.span)
	w.span.Level(write.Consistency)
	w.request = &clusterv1.Request{Kind: &clusterv1.Request_Write{Write: &clusterv1.Write{
		Target: targetAt(write.Target, w.site), Consistency: write.Consistency, Entries: write.Entries, Accepted: write.Accepted,
	}}}
	w.tries, w.untried = w.tries+1, w.coordinators(w.site, w.quorum, datacenter, link.Quick)
	if w.quorum.TakesHints() {
		w.untried = append(w.untried, w.bystanders(w.site)...)
	}
	w.tryNext()
}

func (w *forwarding) tryNext() {
	if len(w.untried) == 0 {
		if w.refusal == nil {
			w.refusal = w.quorum.Unavailable(0)
		}
		w.finish(w.refusal)
		return
	}
	// A coordinator whose log lags is refused by the other replicas, so each try begins with another.
	next := (w.tries - 1) / 2 % len(w.untried)
	coordinator := w.untried[next]
	w.untried = slices.Delete(w.untried, next, next+1)
	coordinator.Start(w.ctx, w.request, func(response *clusterv1.Response, err error) {
		switch {
		case fault.Is(err, fault.OutcomeUnknown) && !coordinator.Up():
			w.unknown = w.quorum.Unknown(0)
		case fault.Is(err, fault.NotEnoughReplicas, fault.DiskFull):
			w.refusal = err // Another coordinator may reach more of them.
		case fault.Is(err, fault.Unavailable):
		case fault.Is(err, fault.StaleCatalog), err != nil && response.GetRedirect() != nil:
			if fault.Is(err, fault.OutcomeUnknown) {
				w.unknown = err
			}
			go func() {
				if w.catchUp(w.ctx, w.site, response, coordinator, w.tries) {
					w.begin()
				} else {
					w.finish(err)
				}
			}()
			return
		default:
			w.finish(err)
			return
		}
		w.failovers.Add(w.ctx, 1)
		w.tryNext()
	})
}

func (w *forwarding) finish(err error) {
	if err != nil && w.unknown != nil && !fault.Is(err, fault.OutcomeUnknown) {
		err = w.unknown
	}
	w.span.End(err)
	w.done(nil, err)
}
