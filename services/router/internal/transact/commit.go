package transact

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/pkg/link"
)

// releasePatience bounds the wait for a release. Locks that it misses run out by themselves.
const releasePatience = 500 * time.Millisecond

var errNotPrepared = fault.New(fault.Unavailable, "a range of the transaction did not answer, and this try changed nothing; retry")

// commit makes one attempt. The last part is the anchor's.
func (c *Coordinator) commit(ctx context.Context, attempt *clusterv1.Attempt, parts []*clusterv1.Transaction, atOnce bool) (*clusterv1.Outcome, error) {
	others := parts[:len(parts)-1]
	decide := &clusterv1.Evaluate{Transaction: parts[len(others)], Attempt: attempt}
	for _, part := range others {
		for _, step := range part.Steps {
			decide.Prepared = append(decide.Prepared, step.Span.Start)
		}
	}
	release := func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), releasePatience)
		defer cancel()
		_ = c.leaders.Finish(ctx, &clusterv1.Finish{Attempt: attempt.Id, Keys: decide.Prepared})
	}

	prepared, err := c.prepare(ctx, attempt, others, atOnce)
	if err != nil || prepared.Abandoned {
		release()
		return prepared, err
	}
	// The anchor hears even of a failure: it knows whether an earlier try committed, and it has the
	// reasons of its own steps to add. It keeps the sizes too, to price a repeat.
	var pages []*clusterv1.Result
	for _, result := range prepared.Results {
		if result.Page != nil && result.Error == nil {
			pages = append(pages, result)
		} else {
			decide.Results = append(decide.Results, result)
		}
	}
	decided, err := c.evaluate(ctx, attempt.Anchor, decide)
	if err != nil {
		if !fault.Is(err, fault.OutcomeUnknown) && c.abandon(ctx, attempt) {
			release()
		}
		return nil, err
	}
	if failed(decided) || !bytes.Equal(decided.Attempt, attempt.Id) {
		release()
		return decided, nil
	}
	return &clusterv1.Outcome{Results: slices.Concat(decided.Results, pages), Call: decided.Call}, nil
}

// abandon reports whether the anchor has logged that the attempt will never commit. Until then, a
// late copy of its request could.
func (c *Coordinator) abandon(ctx context.Context, attempt *clusterv1.Attempt) bool {
	ctx, cancel := context.WithTimeout(ctx, releasePatience)
	defer cancel()
	response, _ := c.leaders.Call(ctx, link.Quick, &clusterv1.Lead{Key: attempt.Anchor, Kind: &clusterv1.Lead_Resolve{Resolve: attempt}})
	return response.GetOutcome().GetAbandoned()
}

// prepare asks the ranges, and joins their outcomes.
func (c *Coordinator) prepare(ctx context.Context, attempt *clusterv1.Attempt, parts []*clusterv1.Transaction, atOnce bool) (*clusterv1.Outcome, error) {
	outcomes, errs := make([]*clusterv1.Outcome, len(parts)), make([]error, len(parts))
	var preparing sync.WaitGroup
	// What the reads may return is shared out, or else passed on from one range to the next.
	readBytes := int(cmp.Or(parts[0].ReadBytes, limits.ResponseBytes))
	if atOnce {
		readBytes /= len(parts)
	}
	for i, part := range parts {
		request := &clusterv1.Evaluate{Transaction: part, Attempt: attempt, Prepare: true, Impatient: atOnce, ReadBytes: uint32(max(readBytes, 1))}
		ask := func() { outcomes[i], errs[i] = c.evaluate(ctx, part.Steps[0].Span.Start, request) }
		if atOnce {
			preparing.Go(ask)
			continue
		}
		if ask(); errs[i] != nil || overLimit(outcomes[i]) {
			break
		}
		readBytes -= outcomes[i].SizeVT()
	}
	preparing.Wait()
	if err := cmp.Or(errs...); fault.Is(err, fault.OutcomeUnknown) {
		return nil, errNotPrepared
	} else if err != nil {
		return nil, err
	}
	joined := &clusterv1.Outcome{}
	for _, outcome := range outcomes {
		joined.Results, joined.Abandoned = append(joined.Results, outcome.GetResults()...), joined.Abandoned || outcome.GetAbandoned()
	}
	// A range whose share was too small may do with what the others left.
	if atOnce && overLimit(joined) {
		joined.Abandoned = true
	}
	return joined, nil
}

func overLimit(outcome *clusterv1.Outcome) bool {
	return slices.ContainsFunc(outcome.Results, func(r *clusterv1.Result) bool { return r.Error.GetReason() == fault.LimitExceeded })
}

func failed(outcome *clusterv1.Outcome) bool {
	return outcome.Abandoned || slices.ContainsFunc(outcome.Results, func(r *clusterv1.Result) bool { return r.Error != nil })
}
