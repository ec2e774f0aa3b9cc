package pass

import (
	"bytes"
	"context"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/quorum"
)

// chunk is a span that every replica being compared has hashed.
type chunk struct {
	*clusterv1.Span
	among quorum.Set
	// found is by position, and assessed is the one of them that says what is dead.
	found    []*clusterv1.Surveyed
	assessed *clusterv1.Surveyed
	// ragged is set if some replicas hashed more than the span. Equal roots still mean equal rows.
	ragged bool
}

// survey has one replica hash as much of a span as the limit allows, and then the others hash the same.
func (p *Pass) survey(ctx context.Context, span *clusterv1.Span, limit *clusterv1.Work, checkpoint uint64) (*chunk, error) {
	among, answers := quorum.Set(p.State.Table.Among), make([]*clusterv1.Upkept, len(p.held.Replicas))
	ask := func(position int, survey *clusterv1.Survey) (err error) {
		answers[position], err = p.ask(ctx, position, &clusterv1.Upkeep{Step: &clusterv1.Upkeep_Survey{Survey: survey}})
		return err
	}
	scout := first(among)
	if err := ask(scout, &clusterv1.Survey{Span: span, Limit: limit, Checkpoint: checkpoint, Assess: true}); err != nil {
		return nil, err
	}
	// With room to spare, a few more rows do not make another stop short.
	scouted := upTo(span, answers[scout].Stop)
	same := &clusterv1.Survey{Span: scouted, Limit: &clusterv1.Work{Entries: 2 * limit.Entries, Bytes: 2 * limit.Bytes}, Checkpoint: checkpoint}
	if err := each(among&^quorum.Only(scout), func(position int) error { return ask(position, same) }); err != nil {
		return nil, err
	}

	c := &chunk{Span: scouted, among: among, found: make([]*clusterv1.Surveyed, len(answers)), assessed: answers[scout].Surveyed}
	for position := range positions(among) {
		c.Span, c.found[position] = upTo(c.Span, answers[position].Stop), answers[position].Surveyed
	}
	c.ragged = c.Span != scouted
	return c, nil
}

// upTo returns the part of a span before a stop, which may be empty for none.
func upTo(span *clusterv1.Span, stop []byte) *clusterv1.Span {
	if len(stop) == 0 || bytes.Compare(stop, span.End) >= 0 {
		return span
	}
	return &clusterv1.Span{Start: span.Start, End: stop}
}

// like returns the replicas that have the same rows as one of them.
func (c *chunk) like(position int) (same quorum.Set) {
	for other := range positions(c.among) {
		if bytes.Equal(c.found[other].Root, c.found[position].Root) {
			same |= quorum.Only(other)
		}
	}
	return same
}

// size returns the most that any replica has.
func (c *chunk) size() (rows uint32, size uint64) {
	for _, found := range c.found {
		rows, size = max(rows, found.GetRows()), max(size, found.GetBytes())
	}
	return rows, size
}
