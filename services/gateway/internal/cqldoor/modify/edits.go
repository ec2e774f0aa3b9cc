package modify

import (
	"slices"
	"time"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/edit"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/cqltype"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/layout"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/refusal"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/syntax"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/term"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/where"
)

// edits returns what the modification comes to, given its values.
func (p *plan) edits(s *term.Scope) (edits []*clusterv1.Edit, _ error) {
	places, changes, err := p.bind(s)
	if err == nil {
		err = places.CheckKeys()
	}
	if err != nil {
		return nil, err
	}
	ttl, err := p.timeToLive(s)
	if err != nil {
		return nil, err
	}
	rounds, bytes := apart(changes), 0
	for _, change := range changes {
		bytes += len(change.Operand.GetValue())
	}
	if rows := len(places.Partitions) * len(places.Slices); rows*len(changes) > limits.RequestValues || rows*bytes > limits.ValueBytes {
		return nil, fault.New(fault.LimitExceeded, "a statement writes at most %d values, of %d bytes together, over all the rows of its INs", limits.RequestValues, limits.ValueBytes)
	}
	for _, partition := range places.Partitions {
		for _, slice := range places.Slices {
			key := slices.Concat(partition, slice.Prefix)
			if p.conditional() {
				if edits, err = p.checks(s, key); err != nil {
					return nil, err
				}
			}
			row := edit.Fields(key)
			if p.Verb == syntax.Delete && len(p.changes) == 0 {
				edits = append(edits, &clusterv1.Edit{Operation: p.deletion(slice), Row: row, Range: slice.Range})
			}
			// An INSERT marks its row even if it gives no other column.
			for i, round := range rounds {
				if marks := i == 0 && p.Verb == syntax.Insert && !p.ofStatics; marks || len(round) > 0 {
					edits = append(edits, &clusterv1.Edit{Operation: clusterv1.Operation_OPERATION_UPDATE, Row: row, Changes: round, KeepRow: marks, TtlSeconds: ttl})
				}
			}
		}
	}
	return edits, nil
}

func (p *plan) bind(s *term.Scope) (_ *where.Places, changes []*clusterv1.Change, _ error) {
	if p.json != nil {
		return p.bindJSON(s)
	}
	places, err := p.where.Places(s)
	changes = make([]*clusterv1.Change, 0, len(p.changes))
	for i := 0; i < len(p.changes) && err == nil; i++ {
		changes, err = p.changes[i].appendTo(changes, s)
	}
	return places, changes, err
}

func (p *plan) bindJSON(s *term.Scope) (_ *where.Places, changes []*clusterv1.Change, _ error) {
	text, err := p.json.Required(s, "[json]")
	if err != nil {
		return nil, nil, err
	}
	given, columns := map[string]value.Value{}, slices.Clone(p.table.Columns)
	err = cqltype.JSONFields(text.Bytes(), func(name string, member []byte) error {
		column, err := p.table.Column(name)
		if err != nil {
			return err
		}
		if _, repeated := given[name]; !repeated && !slices.Contains(p.table.Columns, column) {
			columns = append(columns, column)
		}
		given[name], err = cqltype.FromJSON(column.Type, member)
		return err
	})
	var key schema.Row
	for i := 0; i < len(columns) && err == nil; i++ {
		column := columns[i]
		if v, isGiven := given[column.Name]; column.InKey() {
			if err = term.Require(v, column.Name); err == nil {
				v, err = layout.Store(column.Stored.Type, v)
			}
			key = append(key, schema.Field{Name: column.Name, Value: v})
		} else if isGiven || !p.DefaultUnset {
			changes, err = appendAssignment(changes, column, v)
		}
	}
	if err != nil {
		return nil, nil, err
	}
	partition := len(p.table.Partition)
	return &where.Places{Partitions: []schema.Row{key[:partition]}, Slices: []where.Slice{{Prefix: key[partition:]}}}, changes, nil
}

// apart returns one round of changes or more, in which none has a column twice.
func apart(changes []*clusterv1.Change) [][]*clusterv1.Change {
	rounds, times := make([][]*clusterv1.Change, 1), make(map[string]int, len(changes))
	for _, change := range changes {
		round := times[change.Column]
		if times[change.Column]++; round == len(rounds) {
			rounds = append(rounds, nil)
		}
		rounds[round] = append(rounds[round], change)
	}
	return rounds
}

func (p *plan) deletion(slice where.Slice) clusterv1.Operation {
	switch {
	case len(slice.Prefix) == len(p.table.Clustering):
		return clusterv1.Operation_OPERATION_DELETE_ROW
	case p.where.OfClustering():
		return clusterv1.Operation_OPERATION_DELETE_RANGE
	default:
		return clusterv1.Operation_OPERATION_DELETE_PARTITION
	}
}

// timeToLive is nil for the table's default. Null means none, as 0 does.
func (p *plan) timeToLive(s *term.Scope) (*uint32, error) {
	if p.ttl == nil {
		return nil, nil
	}
	switch v, err := p.ttl.Value(s); {
	case err != nil || term.IsUnset(v):
		return nil, err
	case v == nil:
		return new(uint32), nil
	case v.Integer() < 0 || v.Integer() > int64(limits.TTL/time.Second):
		return nil, refusal.Invalid("A TTL is from 0 to %d seconds, but was %d", limits.TTL/time.Second, v.Integer())
	default:
		return new(uint32(v.Integer())), nil
	}
}

// timestampOf is nil if the term is, or is unset.
func timestampOf(t *term.Term, s *term.Scope) (*int64, error) {
	if t == nil {
		return nil, nil
	}
	switch v, err := t.Value(s); {
	case err != nil || term.IsUnset(v):
		return nil, err
	case v == nil:
		return nil, refusal.Invalid("Invalid null value of timestamp")
	default:
		return new(v.Integer()), nil
	}
}
