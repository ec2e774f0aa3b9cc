package chaos

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/test/cluster"
)

// converge waits until the ring has come to rest and every replica of every table, read on its own, has
// the final state.
func (r *run) converge(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, cluster.Patience)
	defer cancel()
	r.resting.Store(true)
	for i := range r.cluster.Routers {
		r.cluster.KillRouter(i)
		if err := r.cluster.StartRouter(i); err != nil {
			return err
		}
	}
	for _, j := range r.jobs {
		for _, table := range j.Tables {
			for err := r.compareReplicas(ctx, table); err != nil; {
				time.Sleep(r.Tick)
				again := r.compareReplicas(ctx, table)
				if again != nil && ctx.Err() != nil {
					return fmt.Errorf("table %s does not converge: %w", table.Name, err)
				}
				err = again
			}
		}
	}
	// Nothing here corrupts a replica, so one that differed would be a fault of Henge's own.
	if condemned := r.count("repair", "replicas_condemned") + r.count("repair", "disputes"); condemned > 0 {
		return fmt.Errorf("repair found %d replicas of ordered tables that differ from the others", condemned)
	}
	if mended := r.count("repair", "entries_mended"); mended > 0 {
		return fmt.Errorf("repair found %d entries of ordered tables' indexes that were wrong", mended)
	}
	return nil
}

// restingRanges returns the ranges, unless one is moving.
func (r *run) restingRanges(ctx context.Context) ([]*hengev1.Range, error) {
	keyspace, err := r.client.Schema().DescribeKeyspace(ctx, &hengev1.DescribeKeyspaceRequest{Name: "main"})
	for _, described := range keyspace.GetRanges() {
		if described.Joining != "" || described.Leaving != "" {
			return nil, fmt.Errorf("a range is still moving: %v", described)
		}
	}
	return keyspace.GetRanges(), err
}

// share is what a node holds of a table in some adjacent ranges.
type share struct {
	node   string
	tokens *hengev1.TokenRange
	rows   []*hengev1.Row
}

func (r *run) compareReplicas(ctx context.Context, table *hengev1.Table) error {
	ranges, err := r.restingRanges(ctx)
	if err != nil {
		return err
	}
	// The replicas are read first, since the read of the final state could repair them.
	var shares []share
	for _, node := range r.cluster.Nodes {
		for _, tokens := range tokensOf(node.Name, ranges) {
			s := share{node: node.Name, tokens: tokens}
			// If a move begins meanwhile, the node may no longer have them.
			briefly, cancel := context.WithTimeout(ctx, r.ticks(100))
			r.onlyThrough(node, func() { s.rows, err = r.scan(briefly, table, tokens, hengev1.Consistency_CONSISTENCY_ONE) })
			cancel()
			if err != nil {
				return fmt.Errorf("read %s alone: %w", node.Name, err)
			}
			shares = append(shares, s)
		}
	}
	for _, s := range shares {
		final, err := r.scan(ctx, table, s.tokens, hengev1.Consistency_CONSISTENCY_QUORUM)
		if err != nil {
			return err
		}
		if !slices.EqualFunc(s.rows, final, func(a, b *hengev1.Row) bool { return proto.Equal(a, b) }) {
			return fmt.Errorf("%s alone has %v, and the final state has %v", s.node, lacking(final, s.rows), lacking(s.rows, final))
		}
	}
	return nil
}

// lacking returns the rows that have is without.
func lacking(have, rows []*hengev1.Row) []*hengev1.Row {
	return slices.DeleteFunc(slices.Clone(rows), func(row *hengev1.Row) bool {
		return slices.ContainsFunc(have, func(other *hengev1.Row) bool { return proto.Equal(row, other) })
	})
}

// No partition has the lowest token.
var everyToken = &hengev1.TokenRange{After: math.MinInt64, Through: math.MaxInt64}

// tokensOf returns the ranges that a node holds, with neighbours joined.
func tokensOf(node string, ranges []*hengev1.Range) (held []*hengev1.TokenRange) {
	after := everyToken.After
	for _, r := range ranges {
		switch last := len(held) - 1; {
		case !slices.Contains(r.Nodes, node):
		case last >= 0 && held[last].Through == after:
			held[last].Through = r.LastToken
		default:
			held = append(held, &hengev1.TokenRange{After: after, Through: r.LastToken})
		}
		after = r.LastToken
	}
	return held
}

// onlyThrough runs do while the routers reach no other node.
func (r *run) onlyThrough(only *cluster.Node, do func()) {
	defer r.cluster.Network.Heal()
	for _, node := range r.cluster.Nodes {
		for i := range r.cluster.Routers {
			if node != only {
				r.cluster.Network.Cut(cluster.RouterName(i), node.Name)
			}
		}
	}
	do()
}

func (r *run) scan(ctx context.Context, table *hengev1.Table, tokens *hengev1.TokenRange, level hengev1.Consistency) (rows []*hengev1.Row, _ error) {
	request := &hengev1.ScanRequest{Table: table.Name, Consistency: level, Part: &hengev1.ScanRequest_TokenRange{TokenRange: tokens}}
	for row, err := range r.client.Scan(ctx, request) {
		if err != nil {
			return nil, err
		}
		rows = append(rows, row)
	}
	return rows, nil
}
