package pass

import (
	"context"
	"slices"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/quorum"
)

// compareTunable brings the replicas' rows together, in the first chunk of a span.
func (p *Pass) compareTunable(ctx context.Context, span *clusterv1.Span) (*chunk, error) {
	c, err := p.survey(ctx, span, p.options.Pace.chunk, 0)
	if err != nil {
		return nil, err
	}
	// has holds, for each replica, those whose surveyed rows it is known to have.
	has := make([]quorum.Set, len(c.found))
	for position := range positions(c.among) {
		if c.found[position].Rows > 0 {
			has[position] = c.like(position)
		}
	}
	for _, pull := range pulls(p.held, c.among) {
		if has[pull.from]&^has[pull.to] == 0 {
			continue
		}
		err := p.mend(ctx, c.Span, pull)
		if fault.Is(err, fault.DiskFull) && !p.options.Force {
			p.leaveOut(quorum.Only(pull.to))
			return p.compareTunable(ctx, span)
		} else if err != nil {
			return nil, err
		}
		has[pull.to] |= has[pull.from]
	}
	return c, nil
}

// pull is one replica taking rows from another.
type pull struct{ to, from int }

// pulls returns an order that brings every replica's rows to all: up a tree, and down again. Each
// datacenter is a branch, so a row crosses to it once.
func pulls(held *clusterv1.Range, among quorum.Set) []pull {
	var within, between []pull
	root, hubs := first(among), map[string]int{}
	for position := range positions(among) {
		datacenter := held.Replicas[position].Datacenter
		if hub, known := hubs[datacenter]; known {
			within = append(within, pull{hub, position})
		} else if hubs[datacenter] = position; position != root {
			between = append(between, pull{root, position})
		}
	}
	order := slices.Concat(within, between)
	for _, up := range slices.Concat(between, within) {
		order = append(order, pull{up.from, up.to})
	}
	return order
}

func (p *Pass) mend(ctx context.Context, span *clusterv1.Span, pull pull) error {
	for start := span.Start; len(start) > 0; {
		mend := &clusterv1.Mend{Span: &clusterv1.Span{Start: start, End: span.End}, Source: p.node(pull.from)}
		answer, err := p.ask(ctx, pull.to, &clusterv1.Upkeep{Step: &clusterv1.Upkeep_Mend{Mend: mend}})
		if err != nil {
			return err
		}
		p.mended.Add(ctx, int64(answer.Mended.Rows))
		start, p.Counts.RowsMended = answer.Stop, p.Counts.RowsMended+uint64(answer.Mended.Rows)
	}
	return nil
}
