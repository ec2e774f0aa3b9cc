package ordered

import (
	"cmp"
	"context"
	"encoding/binary"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/schema"
)

// A leader goes by its own node's catalog, and the next may have an older one. So whatever logs a change,
// prepares one or builds an index for some version of a table also raises the range's floor to it, and a leader
// that is below the floor reads and changes no row.

var errBehind = fault.New(fault.Unavailable, "the range's leader has yet to learn of a schema change; retry")

// lineage is what a range knows of its own past.
type lineage struct {
	origin *clusterv1.Origin
	// inForce is a floor that is applied, as is all that this leader evaluated under an older catalog.
	inForce uint64
	// children are the ranges that have split from it, oldest first.
	children []*clusterv1.Shard
}

func (l *leader) first() int64 { return l.term.Under.FirstToken }

func (l *leader) lineageKey(first int64, name []byte) []byte {
	return keys.Lineage.Key(keys.TokenStart(keys.Lineage.ID(l.term.Keyspace()), first), name)
}

func (l *leader) loadLineage() error {
	l.origin = &clusterv1.Origin{}
	own := l.lineageKey(l.first(), nil)
	stored, err := l.Engine.Get(own)
	if err = cmp.Or(err, l.origin.UnmarshalVT(stored)); err != nil {
		return err
	}
	if floor := l.origin.Floor; l.behind() != nil {
		l.term.Go(func(ctx context.Context) {
			for ctx.Err() == nil && l.Catalog.Reach(ctx, l.Nodes, floor) != nil {
				l.Env.Log.Debug("a leader waits for the catalog", "revision", floor)
			}
		})
	}
	_, end := l.term.Bounds(keys.Lineage.ID(l.term.Keyspace()))
	return loadBetween(l, keys.Next(own), end, func(_ []byte, child *clusterv1.Shard) { l.children = append(l.children, child) })
}

func (l *leader) behind() error {
	if l.Catalog.Current().Revision() < l.origin.Floor {
		return errBehind
	}
	return nil
}

// raiseFloor returns the mutation, if one is needed, that must be proposed next.
func (l *leader) raiseFloor(table *schema.Table) []*clusterv1.Mutation {
	if table.Version <= l.origin.Floor {
		return nil
	}
	l.origin.Floor = table.Version
	return []*clusterv1.Mutation{set(l.lineageKey(l.first(), nil), l.origin)}
}

// bequeath returns what goes into the log with a split, for the upper part to begin with.
func (l *leader) bequeath(upper int64) []*clusterv1.Mutation {
	born, _ := l.term.Now()
	mutations := []*clusterv1.Mutation{
		set(l.lineageKey(upper, nil), &clusterv1.Origin{Parent: l.first(), Born: born, Floor: l.origin.Floor}),
		set(l.lineageKey(l.first(), binary.BigEndian.AppendUint64(nil, uint64(born))), &clusterv1.Shard{FirstToken: upper, Born: born}),
	}
	for from, time := range l.positions {
		if !l.Catalog.Current().TableDropped(from.index) {
			mutations = append(mutations, from.stored(upper, time))
		}
	}
	for table := range l.largest {
		if !l.Catalog.Current().TableDropped(table) {
			mutations = append(mutations, l.largestIn(table, upper))
		}
	}
	return mutations
}

// adopt raises the floor, and says where the table's stream can be read from.
func (l *leader) adopt(r *request, adopt *clusterv1.Adopt) {
	table, err := l.table(adopt.Target)
	if err != nil {
		r.fail(err)
		return
	}
	clock, _ := l.term.Clock()
	shard := &clusterv1.Shard{FirstToken: l.first(), Born: l.origin.Born, Parent: l.origin.Parent, Oldest: max(clock, 0) - table.Retention().Microseconds()}
	if f := l.feeds[table.Id]; f != nil {
		shard.Oldest = max(shard.Oldest, trimmed(f.state, table))
	}
	for _, child := range l.children {
		shard.Splits = append(shard.Splits, child.Born)
	}
	shard.Now, _ = l.term.Now()
	l.term.Propose(l.raiseFloor(table), func(err error) { r.answer(&clusterv1.Response{Shards: []*clusterv1.Shard{shard}}, err) })
}
