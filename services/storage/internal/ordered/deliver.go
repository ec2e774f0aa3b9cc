package ordered

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/keys"
)

var errOvertaken = fault.New(fault.Conflict, "the index has had later changes since these entries were read")

// position names how far one index has got in one log.
type position struct {
	index  uint64
	source int64
}

func (p position) stored(first, time int64) *clusterv1.Mutation {
	return &clusterv1.Mutation{Key: keys.Positions.Key(p.index, first, p.source), Record: binary.AppendVarint(nil, time)}
}

func (l *leader) loadPositions(index uint64) error {
	return l.Engine.Each(keys.Positions.Key(index, l.first(), math.MinInt64), keys.Positions.End(index, l.first()), func(key, stored []byte) bool {
		source, _ := keys.CutNumber(key)
		l.positions[position{index, source}], _ = binary.Varint(stored)
		return true
	})
}

// deliver makes the updates of a global index that this range has not had.
func (l *leader) deliver(r *request, d *clusterv1.Deliver) {
	if l.Catalog.Current().TableDropped(d.Index) {
		r.answer(&clusterv1.Response{}, nil)
		return
	}
	if err := cmp.Or(l.term.Backlog(), l.term.Room()); err != nil {
		r.fail(err)
		return
	}
	from := position{d.Index, d.Source}
	reached := l.positions[from]
	mutations := make([]*clusterv1.Mutation, 0, len(d.Updates)+1)
	var states []*clusterv1.Update
	for i, update := range d.Updates {
		if update.Time == 0 {
			states = d.Updates[i:]
			break
		}
		if update.Time > reached {
			mutations = append(mutations, &clusterv1.Mutation{Key: update.Key, Record: update.Record})
		}
	}
	var mends []*clusterv1.Mutation
	if len(states) > 0 {
		var err error
		if mends, err = l.differing(states, mutations); err != nil || l.overtaken(d) {
			r.fail(cmp.Or(err, error(errOvertaken)))
			return
		}
	}
	if mutations = append(mutations, mends...); d.Through > reached {
		l.positions[from], mutations = d.Through, append(mutations, from.stored(l.first(), d.Through))
	}
	l.term.Propose(mutations, func(err error) {
		r.answer(&clusterv1.Response{Aligned: &clusterv1.Aligned{Mended: uint64(len(mends))}}, err)
	})
}

// overtaken reports whether the sender, or a range that has split from it since, has delivered something later.
func (l *leader) overtaken(d *clusterv1.Deliver) bool {
	for from, reached := range l.positions {
		if from.index == d.Index && d.Source <= from.source && from.source <= d.SourceLast && reached > d.Through {
			return true
		}
	}
	return false
}

// differing returns mutations for the keys that would not be as they should, after some other mutations.
func (l *leader) differing(states []*clusterv1.Update, after []*clusterv1.Mutation) (mends []*clusterv1.Mutation, err error) {
	coming := make(map[string][]byte, len(after))
	for _, mutation := range after {
		coming[string(mutation.Key)] = mutation.Record
	}
	for _, state := range states {
		stored, ok := coming[string(state.Key)]
		if !ok {
			if stored, err = l.row(state.Key); err != nil {
				return nil, err
			}
		}
		if !bytes.Equal(stored, state.Record) {
			mends = append(mends, &clusterv1.Mutation{Key: state.Key, Record: state.Record})
		}
	}
	return mends, nil
}
