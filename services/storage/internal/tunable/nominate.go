package tunable

import (
	"bytes"
	"context"
	"slices"
	"time"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/pkg/link"
	"github.com/hengedb/henge/pkg/quorum"
)

// sweepPatience is how long a page waits for stale entries to be swept.
const sweepPatience = 100 * time.Millisecond

var errStillBuilding = fault.New(fault.NotEnoughReplicas, "too few of the replicas that are up have built the index, as after a node was down; retry later, or at a lower level")

// nominate returns the first rows of a span that any of enough replicas has under the term.
func (x *searching) nominate(ctx context.Context, span *clusterv1.Span, count uint32) (*clusterv1.Fetched, error) {
	limit := &clusterv1.Work{Entries: count, Bytes: limits.PageBytes}
	fetch := &clusterv1.Fetch{Target: x.read.Target, Span: span, Limit: limit, Warrant: x.shape.Warrant, Lookup: x.read.Lookup}
	var answers []*clusterv1.Fetched
	var have quorum.Set
	local, err := x.fetch(ctx, x.shape.Group, fetch)
	building := fault.Is(err, fault.IndexBuilding)
	if err == nil {
		answers, have = append(answers, local), x.self(x.shape.Range)
	} else if !building {
		return nil, err
	}
	if x.quorum.Met(have) {
		return local, nil
	}

	others := x.others(x.shape.Range, x.lane)
	gathered := x.hedges[x.lane].Gather(ctx, others, x.quorum, have, &clusterv1.Request{Kind: &clusterv1.Request_Fetch{Fetch: fetch}})
	silent := fault.Is(gathered.Refusal.Err, fault.Unavailable, fault.OutcomeUnknown, fault.Corrupt)
	switch err := gathered.Refusal.Err; {
	case fault.Is(err, fault.IndexBuilding), silent && building:
		return nil, errStillBuilding
	case silent:
		return nil, x.quorum.Unavailable(gathered.Answered)
	case err != nil:
		return nil, err
	}
	for _, answer := range gathered.Answers {
		answers = append(answers, answer.Response.Fetched)
	}
	x.nominators |= gathered.Answered
	return unite(answers), nil
}

// unite joins nominations as far as the replica that stopped first: beyond that, it may have more.
func unite(answers []*clusterv1.Fetched) *clusterv1.Fetched {
	all := &clusterv1.Fetched{}
	for _, answer := range answers {
		all.Entries, all.Deleted = append(all.Entries, answer.Entries...), max(all.Deleted, answer.Deleted)
		if len(all.Stop) == 0 || len(answer.Stop) > 0 && bytes.Compare(answer.Stop, all.Stop) < 0 {
			all.Stop = answer.Stop
		}
	}
	all.Entries = slices.DeleteFunc(all.Entries, func(e *clusterv1.Entry) bool { return len(all.Stop) > 0 && bytes.Compare(e.Key, all.Stop) >= 0 })
	slices.SortFunc(all.Entries, func(a, b *clusterv1.Entry) int { return bytes.Compare(a.Key, b.Key) })
	all.Entries = slices.CompactFunc(all.Entries, func(a, b *clusterv1.Entry) bool { return bytes.Equal(a.Key, b.Key) })
	return all
}

// sweep has the replicas that nominated look again at what proved stale, so that the next query need not
// pass it. What fails is left to that query, or to repair.
func (x *searching) sweep(ctx context.Context) {
	if len(x.stale) == 0 {
		return
	}
	tend := &clusterv1.Tend{
		Table: x.read.Target.TableId, Index: x.read.Lookup.Index, Lookup: x.read.Lookup, Suspects: x.stale,
		Limit: &clusterv1.Work{Bytes: 4 * limits.PageBytes},
	}
	upkeep := &clusterv1.Upkeep{Key: x.stale[0], Warrant: x.shape.Warrant, Step: &clusterv1.Upkeep_Tend{Tend: tend}}
	others := slices.DeleteFunc(x.others(x.shape.Range, x.lane), func(other link.Replica) bool { return !x.nominators.Has(other.Position) })
	ctx, cancel := context.WithTimeout(ctx, sweepPatience)
	defer cancel()
	answered := make(chan struct{}, len(others))
	for _, other := range others {
		other.Start(ctx, &clusterv1.Request{Kind: &clusterv1.Request_Upkeep{Upkeep: upkeep}}, func(*clusterv1.Response, error) { answered <- struct{}{} })
	}
	_, _ = x.lookups.Tend(ctx, x.shape.Range, tend)
	for range others {
		select {
		case <-answered:
		case <-ctx.Done():
		}
	}
}
