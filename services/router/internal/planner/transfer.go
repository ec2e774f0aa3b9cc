package planner

import (
	"context"
	"slices"
	"time"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/descriptor"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/link"
	"github.com/hengedb/henge/pkg/quorum"
	"github.com/hengedb/henge/services/router/internal/placement"
)

const (
	// fillPatience allows for a Fill's few seconds.
	fillPatience = 10 * time.Second
	// leaverTries is how often in a row the leaving replica may fail to serve before the others stand in.
	leaverTries = 3
)

// transfer is the tunable rows on their way between two positions of a descriptor.
type transfer struct {
	taker, source int
}

// transfers returns those that are left. A write that met its level keeps as many copies if those who
// take the leaving replica's place have its rows. Failing that they need the rows of all the others, and
// any write at a quorum is on one of a majority.
func (t *term) transfers(p *progress) (left []transfer, err error) {
	r, snapshot, s := p.r, t.Cache.Current(), t.latest.Load()
	present := quorum.Where(r, func(replica *clusterv1.Replica) bool {
		node := snapshot.Node(replica.NodeId)
		return node != nil && node.State != placement.Lost && (node.State == placement.Member || s.Up(node.Id))
	})
	old, leaver, takers := besides(r, descriptor.Joining), inRole(r, descriptor.Leaving), inRole(r, descriptor.Joining)
	// A damaged node serves only what checks out, so it is a source where the others are too few.
	damaged := quorum.Where(r, func(replica *clusterv1.Replica) bool { return s.Status(replica.NodeId).GetDamaged() })
	if majorityOf(old, present&^damaged&^leaver) {
		present &^= damaged
	}
	if takers == 0 {
		takers = present &^ leaver
	}
	survivors := old & present &^ leaver
	up := quorum.Where(r, func(replica *clusterv1.Replica) bool { return s.Up(replica.NodeId) })
	// While the others cannot stand in for it, the leaving replica is tried whatever it has done.
	replaceable := majorityOf(old, survivors) && survivors&^up == 0
	serves := leaver&present != 0 && (!replaceable || leaver&up != 0 && p.leaverFailures < leaverTries)

	for taker := range r.Replicas {
		if !takers.Has(taker) || p.taken[taker]&leaver != 0 {
			continue
		}
		sources := leaver
		if !serves {
			if sources = survivors; !majorityOf(old, survivors) {
				return nil, wait("a majority of the old replicas to take rows from")
			}
		}
		first := len(left)
		for source, replica := range r.Replicas {
			if !sources.Has(source) || source == taker || p.taken[taker].Has(source) {
				continue
			}
			// What the nearest gives need not cross between datacenters.
			at := len(left)
			if replica.Datacenter == r.Replicas[taker].Datacenter {
				at = first
			}
			left = slices.Insert(left, at, transfer{taker, source})
		}
	}
	return left, nil
}

// carry has a transfer go on for a few seconds.
func (t *term) carry(ctx context.Context, k *task, x transfer) error {
	p, r := k.progress, k.progress.r
	fill := &clusterv1.Fill{Key: descriptor.Key(k.Keyspace, r), Epoch: r.Epoch, Source: r.Replicas[x.source].NodeId, Cursor: p.cursors[x]}
	response, err := t.call(ctx, r.Replicas[x.taker].NodeId, link.Bulk, fillPatience, &clusterv1.Request{Kind: &clusterv1.Request_Fill{Fill: fill}})
	t.Cache.Learn(k.Keyspace, response.GetRedirect().GetRange())
	if r.Replicas[x.source].Role == descriptor.Leaving {
		if err == nil {
			p.leaverFailures = 0
		} else if t.latest.Load().Up(r.Replicas[x.taker].NodeId) && !fault.Is(err, fault.StaleCatalog, fault.DiskFull, fault.Overloaded) {
			p.leaverFailures++
		}
	}
	if err != nil {
		return err
	}
	t.filledBytes.Add(ctx, int64(response.Filled.GetBytes()))
	if p.cursors[x] = slices.Clone(response.Filled.GetCursor()); len(p.cursors[x]) == 0 {
		p.taken[x.taker] |= quorum.Only(x.source)
	}
	return nil
}
