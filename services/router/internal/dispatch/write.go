package dispatch

import (
	"context"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/environment"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/link"
	"github.com/hengedb/henge/pkg/quorum"
)

// Write hands a write to a coordinator, and to the next if that one fails it. It does not block.
// Sending a write twice is harmless, since its entries carry its timestamp.
func (d *Dispatcher) Write(ctx context.Context, write *clusterv1.Write, done link.Done) {
	ctx, span := d.env.StartSpan(ctx, "router.write")
	w := &forwarding{Dispatcher: d, ctx: ctx, span: span, done: done}
	var err error
	if w.site, err = d.cache.Current().Locate(write.Target, write.Entries[0].Key); err == nil {
		w.quorum, err = w.site.Quorum(write.Target, write.Consistency)
	}
	if err != nil {
		w.finish(err)
		return
	}
	span.Count("range", int(w.site.Range.Id))
	d.writes.Add(ctx, 1)

	w.request = &clusterv1.Request{Kind: &clusterv1.Request_Write{Write: &clusterv1.Write{
		Target: targetAt(write.Target, w.site), Consistency: write.Consistency, Entries: write.Entries,
	}}}
	w.untried = d.coordinators(w.site, link.Quick)
	if w.quorum.TakesHints() {
		w.untried = append(w.untried, d.bystanders(w.site)...)
	}
	w.tryNext()
}

// bystanders returns a few nodes that are up and could keep hints for the site's replicas.
func (d *Dispatcher) bystanders(site catalog.Site) (links []link.Link) {
	const enough = 3
	nodes := site.Snapshot.Nodes
	first := int(uint64(site.Token) % uint64(len(nodes)))
	for i := 0; i < len(nodes) && len(links) < enough; i++ {
		if id := nodes[(first+i)%len(nodes)].Id; !catalog.Holds(site.Range, id) {
			if l := d.nodes.Get(site.Snapshot.Endpoint(id), link.Quick); l.Up() {
				links = append(links, l)
			}
		}
	}
	return links
}

// forwarding is one write on its way. It has one attempt in flight at a time.
type forwarding struct {
	*Dispatcher
	ctx     context.Context
	span    environment.Span
	done    link.Done
	site    catalog.Site
	quorum  quorum.Quorum
	request *clusterv1.Request

	untried []link.Link
	// unknown is the error of an attempt that may have written. No later refusal can undo that.
	unknown error
	// refusal is what a coordinator said of its replicas.
	refusal error
}

func (w *forwarding) tryNext() {
	if len(w.untried) == 0 {
		if w.refusal == nil {
			w.refusal = w.quorum.Unavailable(0)
		}
		w.finish(w.refusal)
		return
	}
	coordinator := w.untried[0]
	w.untried = w.untried[1:]
	coordinator.Start(w.ctx, w.request, func(_ *clusterv1.Response, err error) {
		switch {
		case fault.Is(err, fault.OutcomeUnknown) && !coordinator.Up():
			w.unknown = w.quorum.Unknown(0)
		case fault.Is(err, fault.NotEnoughReplicas):
			w.refusal = err // Another coordinator may reach more of them.
		case fault.Is(err, fault.Unavailable):
		case fault.Is(err, fault.StaleCatalog):
			go func() {
				w.learn(w.ctx, w.site, coordinator)
				w.finish(err)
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
