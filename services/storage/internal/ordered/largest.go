package ordered

import (
	"encoding/binary"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/capacity"
	"github.com/hengedb/henge/pkg/keys"
)

// A put is charged for the larger of its row and the one that it replaces, and reading that one would add a
// tenth to its work. So a range stores the most write units that any row of a table has had, if that is over
// one. Where rows are of about one size, no put need read.

func blocksOf(bytes int) uint64 { return capacity.Access{Write: true, Bytes: uint64(bytes)}.Blocks() }

// mayHaveLarger reports whether some row of a table could cost more to write than one of that size.
func (l *leader) mayHaveLarger(table uint64, bytes int) bool {
	return l.largest[table] > blocksOf(bytes)
}

// noteSize returns the mutation, if one is needed, that must be proposed with a row of that size.
func (l *leader) noteSize(table uint64, bytes int) []*clusterv1.Mutation {
	if blocksOf(bytes) <= max(l.largest[table], 1) {
		return nil
	}
	l.largest[table] = blocksOf(bytes)
	return []*clusterv1.Mutation{l.largestIn(table, l.first())}
}

func (l *leader) largestIn(table uint64, first int64) *clusterv1.Mutation {
	return &clusterv1.Mutation{Key: keys.Largest.Key(table, first, 0), Record: binary.AppendUvarint(nil, l.largest[table])}
}

func (l *leader) loadLargest(table uint64) error {
	stored, err := l.Engine.Get(keys.Largest.Key(table, l.first(), 0))
	if len(stored) > 0 {
		l.largest[table], _ = binary.Uvarint(stored)
	}
	return err
}
