package dispatch

import (
	"cmp"
	"context"
	"sync"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/pkg/link"
	"github.com/hengedb/henge/pkg/quorum"
)

// A batch is logged on logCopies nodes where there are that many, of the first logCandidates that are up.
const logCopies, logCandidates = 2, 4

// Batch logs a batch, and then makes its writes. Once it may be in a log, any failure leaves its outcome unknown.
func (d *Dispatcher) Batch(ctx context.Context, batch *clusterv1.Batch) (err error) {
	ctx, span := d.env.StartSpan(ctx, "router.batch")
	defer func() { span.End(err) }()
	span.Count("writes", len(batch.Writes))
	var site catalog.Site
	for _, write := range batch.Writes {
		if site, err = d.checkWritable(write); err != nil {
			return err
		}
	}
	holders, err := d.log(ctx, batch, d.loggers(site, batch.Writes[0].Target.Datacenter))
	if err != nil {
		return err
	}

	failures := make([]error, len(batch.Writes))
	var writing sync.WaitGroup
	for i, write := range batch.Writes {
		writing.Add(1)
		d.Write(ctx, write, func(_ *clusterv1.Response, err error) {
			failures[i] = err
			writing.Done()
		})
	}
	writing.Wait()
	if err := cmp.Or(failures...); err != nil {
		return fault.New(fault.OutcomeUnknown, "the batch is logged, and will be completed, but has not yet met its level: %v", err)
	}
	// A node that misses this only writes the batch again.
	for _, holder := range holders {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), limits.RequestTime)
		holder.Start(ctx, &clusterv1.Request{Kind: &clusterv1.Request_ForgetBatch{ForgetBatch: batch.Id}}, func(*clusterv1.Response, error) { cancel() })
	}
	return nil
}

// checkWritable refuses a write that is known not to meet its level, while that still changes nothing.
func (d *Dispatcher) checkWritable(write *clusterv1.Write) (catalog.Site, error) {
	site, err := d.locate(write.Target, write.Entries[0].Key)
	if err != nil {
		return site, err
	}
	q, err := quorum.ForWrite(write.Consistency, site.Range, write.Target.Datacenter)
	if err != nil {
		return site, err
	}
	var up quorum.Set
	for position, replica := range site.Range.Replicas {
		if d.nodes.Get(site.Snapshot.Endpoint(replica.NodeId), link.Quick).Up() {
			up |= quorum.Only(position)
		}
	}
	if !q.Met(up) && !q.TakesHints() {
		return site, q.Unavailable(up)
	}
	return site, nil
}

// loggers returns members that are up, those of the gateway's datacenter first.
func (d *Dispatcher) loggers(site catalog.Site, datacenter string) []link.Link {
	var near, far []link.Link
	nodes := site.Snapshot.Nodes
	first := int(uint64(site.Token) % uint64(len(nodes)))
	for i := 0; i < len(nodes) && len(near) < logCandidates; i++ {
		node := nodes[(first+i)%len(nodes)]
		if node.State != hengev1.NodeState_NODE_STATE_UNSPECIFIED {
			continue
		}
		switch l := d.nodes.Get(site.Snapshot.Endpoint(node.Id), link.Quick); {
		case !l.Up():
		case datacenter == "" || node.Datacenter == datacenter:
			near = append(near, l)
		default:
			far = append(far, l)
		}
	}
	if len(near) == 0 {
		return far[:min(len(far), logCandidates)]
	}
	return near
}

// log returns the nodes that have the batch durably. One will do, if no other takes it.
func (d *Dispatcher) log(ctx context.Context, batch *clusterv1.Batch, candidates []link.Link) (holders []link.Link, _ error) {
	refusal := error(fault.New(fault.Unavailable, "no storage node is up to log the batch; retry, and check `henge status`"))
	for len(holders) < logCopies && len(candidates) > 0 {
		asked := candidates[:min(len(candidates), logCopies-len(holders))]
		failures := make([]error, len(asked))
		var logging sync.WaitGroup
		for i, candidate := range asked {
			logging.Go(func() {
				_, failures[i] = link.Call(ctx, candidate, &clusterv1.Request{Kind: &clusterv1.Request_Batch{Batch: batch}})
			})
		}
		logging.Wait()
		for i, failure := range failures {
			if failure == nil {
				holders = append(holders, asked[i])
			} else if !fault.Is(refusal, fault.OutcomeUnknown) {
				refusal = failure
			}
		}
		candidates = candidates[len(asked):]
	}
	if holders == nil {
		return nil, refusal
	}
	return holders, nil
}
