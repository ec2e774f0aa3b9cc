package pass

import (
	"context"
	"slices"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/quorum"
)

const (
	// Each chunk takes a log entry, and no write can come between the replicas' reads: so they are larger.
	orderedChunks = 2
	// maxCheckpoints bounds those that one chunk takes.
	maxCheckpoints = 6
	expireRows     = 256
)

var errUndecided = fault.New(fault.Unavailable, "a range's replicas changed too fast to be compared; retry")

// compareOrdered checks that the replicas agree at one log index, in the first chunk of a span. They
// cannot be merged, so one that differs twice running is condemned.
func (p *Pass) compareOrdered(ctx context.Context, span *clusterv1.Span) (*chunk, error) {
	limit := &clusterv1.Work{Entries: orderedChunks * p.options.Pace.chunk.Entries, Bytes: orderedChunks * p.options.Pace.chunk.Bytes}
	var suspects quorum.Set
	for range maxCheckpoints {
		logged, err := p.lead(ctx, &clusterv1.Lead{Kind: &clusterv1.Lead_Checkpoint{Checkpoint: &clusterv1.Checkpoint{}}})
		if err != nil {
			return nil, err
		}
		c, err := p.survey(ctx, span, limit, logged.Index)
		if err != nil {
			return nil, err
		}
		switch odd := p.outvoted(c); {
		case c.like(first(c.among)) == c.among:
			return c, p.expire(ctx, c.assessed.Expired)
		case c.ragged:
		case odd != suspects:
			suspects = odd
		case odd == c.among:
			p.dispute(ctx, c)
			return c, nil
		default:
			return c, p.condemn(ctx, odd)
		}
		span = c.Span
	}
	return nil, errUndecided
}

// outvoted returns the replicas that are not among a majority that agrees.
func (p *Pass) outvoted(c *chunk) quorum.Set {
	for position := range positions(c.among) {
		if same := c.like(position); quorum.Majority(p.held).Met(same) {
			return c.among &^ same
		}
	}
	return c.among
}

// dispute gives up the table. It is attested to no replica, so the next pass tries again.
func (p *Pass) dispute(ctx context.Context, c *chunk) {
	p.disputed.Add(ctx, 1)
	p.Env.Log.Error("replicas of an ordered table differ, and no majority agrees; none is rebuilt",
		"keyspace", p.Catalog.Current().Keyspace(p.keyspace).GetName(), "range", p.held.Id, "table", p.State.Table.Table)
	p.leaveOut(c.among)
	c.Span = &clusterv1.Span{Start: c.Start, End: keys.TokenEnd(p.State.Table.Table, p.held.LastToken)}
}

func (p *Pass) condemn(ctx context.Context, odd quorum.Set) error {
	for position := range positions(odd) {
		if _, err := p.ask(ctx, position, &clusterv1.Upkeep{Step: &clusterv1.Upkeep_Condemn{Condemn: &clusterv1.Condemn{}}}); err != nil {
			return err
		}
		p.condemned.Add(ctx, 1)
		p.Counts.ReplicasCondemned++
		p.Env.Log.Error("a replica of an ordered table differs from the others, and will be rebuilt", "node", p.nodeName(p.node(position)),
			"keyspace", p.Catalog.Current().Keyspace(p.keyspace).GetName(), "range", p.held.Id, "table", p.State.Table.Table)
		p.seen.sound &^= quorum.Only(position)
		p.leaveOut(quorum.Only(position))
	}
	return nil
}

func (p *Pass) expire(ctx context.Context, rows [][]byte) error {
	for batch := range slices.Chunk(rows, expireRows) {
		if _, err := p.lead(ctx, &clusterv1.Lead{Kind: &clusterv1.Lead_Expire{Expire: &clusterv1.Expire{Keys: batch}}}); err != nil {
			return err
		}
		p.expired.Add(ctx, int64(len(batch)))
		p.owed.Add(int64(len(batch) * requestCost))
	}
	return nil
}

// Nudge logs an empty entry if the range holds request ids, since it forgets them only as it logs.
func (p *Pass) Nudge(ctx context.Context) error {
	holds := func(generation uint64) bool { return p.seen.tables[keys.RequestsOf(generation).ID(p.keyspace)] != nil }
	if !holds(0) && !holds(1) || !quorum.Majority(p.held).Met(p.seen.sound) {
		return nil
	}
	_, err := p.lead(ctx, &clusterv1.Lead{Kind: &clusterv1.Lead_Expire{Expire: &clusterv1.Expire{}}})
	return err
}
