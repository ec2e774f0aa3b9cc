// Package where checks a WHERE clause as Cassandra does, and turns it into keys, slices and a filter.
package where

import (
	"strings"

	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/cqltype"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/layout"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/refusal"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/syntax"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/term"
)

// relation restricts one column or, if it has a tuple for its operand, several clustering columns in a row.
type relation struct {
	columns    []*layout.Column
	tuple      bool
	comparison syntax.Comparison
	// key is that of a map's entry.
	key *term.Term
	// choices takes the place of operand in an IN.
	operand *term.Term
	choices *term.Choices
}

func (r *relation) first() *layout.Column { return r.columns[0] }

// ofParts reports whether it looks into a collection.
func (r *relation) ofParts() bool {
	return r.key != nil || r.comparison == syntax.Contains || r.comparison == syntax.ContainsKey
}

// exact reports whether it lists the values that its columns may have.
func (r *relation) exact() bool { return !r.ofParts() && !r.comparison.Slice() }

func compileRelation(c *term.Compiler, written *syntax.Relation) (r *relation, err error) {
	r = &relation{comparison: written.Comparison, tuple: written.Columns != nil}
	operand, names := written.Operand, written.Columns
	if !r.tuple {
		names = []string{written.Column}
	}
	for _, name := range names {
		column, err := c.Table.Column(name)
		if err != nil {
			return nil, err
		}
		r.columns = append(r.columns, column)
	}
	if err := r.check(written.Key != nil); err != nil {
		return nil, err
	}

	column, compile := r.first(), c.Compile
	to := term.Into(column)
	switch {
	case r.tuple:
		to, compile = r.tupleReceiver(), r.tupleCompiler(c)
	case written.Key != nil:
		if r.key, err = c.Compile(written.Key, term.KeyOf(column.Name, column.Type)); err != nil {
			return nil, err
		}
		fallthrough
	case r.comparison == syntax.Contains:
		to = term.ValueOf(column.Name, column.Type)
	case r.comparison == syntax.ContainsKey:
		to = term.KeyOf(column.Name, column.Type)
	}
	if r.comparison == syntax.In && len(operand.Args) == 1 {
		r.comparison, operand = syntax.Equal, operand.Args[0]
	}
	if r.comparison == syntax.In {
		r.choices, err = c.Choices(operand, to, compile)
	} else {
		r.operand, err = compile(operand, to)
	}
	return r, err
}

func (r *relation) check(ofEntry bool) error {
	column := r.first()
	switch t := column.Type; {
	case r.comparison == syntax.NotEqual, r.comparison == syntax.NotNull:
		return refusal.Invalid("Unsupported restriction: %s %s", column.Name, r.comparison)
	case r.comparison == syntax.Like:
		return refusal.Invalid("LIKE needs a SASI index, which Henge does not have")
	case column.Stored == nil:
		return refusal.Invalid("%s cannot be restricted as a whole; name one attribute as a column, and compare it with JSON", column.Name)
	case r.tuple:
		for i, other := range r.columns {
			if other.Role != layout.Clustering || other.Position != column.Position+i {
				return refusal.Invalid("Multi-column relations take clustering columns, in their order and without a gap, but %s is out of place", other.Name)
			}
		}
	case ofEntry && (t.Kind != value.Map || t.Frozen || r.comparison != syntax.Equal):
		return refusal.Invalid("Only the entries of a map that is not frozen can be restricted, and only by =; %s is of type %s", column.Name, cqltype.Name(t))
	case r.comparison == syntax.Contains && !t.Collection(), r.comparison == syntax.ContainsKey && t.Kind != value.Map:
		return refusal.Invalid("Cannot use %s on column %s of type %s", r.comparison, column.Name, cqltype.Name(t))
	case column.Elementwise() && !ofEntry && !r.ofParts():
		return refusal.Invalid("Column %s (%s) is not frozen, and cannot be restricted by a '%s' relation", column.Name, cqltype.Name(t), r.comparison)
	case r.comparison.Slice() && t.Holds(value.Duration):
		return refusal.Invalid("Slice restrictions are not supported on durations, which column %s has", column.Name)
	}
	return nil
}

func (r *relation) tupleReceiver() term.Receiver {
	names, types := make([]string, len(r.columns)), make([]value.Type, len(r.columns))
	for i, column := range r.columns {
		names[i], types[i] = column.Name, column.Type
	}
	return term.Receiver{Name: "(" + strings.Join(names, ",") + ")", Type: cqltype.Of(value.Tuple, types...)}
}

// tupleCompiler has the markers within a tuple named after their columns.
func (r *relation) tupleCompiler(c *term.Compiler) func(*syntax.Term, term.Receiver) (*term.Term, error) {
	return func(t *syntax.Term, to term.Receiver) (_ *term.Term, err error) {
		if t.Kind == syntax.Marker {
			return c.Compile(t, to)
		}
		if len(t.Args) != len(r.columns) {
			return nil, refusal.Invalid("Expected %d elements in value tuple, but got %d", len(r.columns), len(t.Args))
		}
		elements := make([]*term.Term, len(t.Args))
		for i := 0; i < len(elements) && err == nil; i++ {
			elements[i], err = c.Compile(t.Args[i], term.Into(r.columns[i]))
		}
		return term.Collect(to.Type, elements), err
	}
}

// values returns a stored value for each of the columns, and that for each choice of an IN.
func (r *relation) values(s *term.Scope) (choices [][]value.Value, err error) {
	operands := make([]value.Value, 1)
	if r.choices != nil {
		operands, err = r.choices.Values(s, r.first().Name)
	} else {
		operands[0], err = r.operand.Value(s)
	}
	choices = make([][]value.Value, len(operands))
	for i := 0; i < len(operands) && err == nil; i++ {
		choices[i], err = r.store(operands[i : i+1 : i+1])
	}
	return choices, err
}

// store takes one operand, and may overwrite it.
func (r *relation) store(values []value.Value) (_ []value.Value, err error) {
	if r.tuple {
		if err := term.Require(values[0], r.first().Name); err != nil {
			return nil, err
		}
		values = cqltype.Fields(r.tupleReceiver().Type, values[0])
	}
	for i, column := range r.columns {
		stored := column.Stored.Type
		if r.comparison == syntax.ContainsKey {
			stored = stored.Elements[0]
		} else if r.ofParts() {
			stored = stored.Elements[len(stored.Elements)-1]
		}
		if err = term.Require(values[i], column.Name); err == nil {
			values[i], err = layout.Store(stored, values[i])
		}
		if err != nil {
			return nil, err
		}
	}
	return values, nil
}
