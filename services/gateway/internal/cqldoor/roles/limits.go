package roles

import (
	"context"
	"slices"
	"strings"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/services/gateway/internal/access"
	"github.com/hengedb/henge/services/gateway/internal/core"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/cqltype"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/layout"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/refusal"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/statement"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/syntax"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/term"
)

// rowsOf returns the partitions that a grant's WHERE names, and whether it names the user's own. The table may be nil.
func rowsOf(ctx context.Context, call *statement.Call, t *layout.Table, written []syntax.Rows) (partitions []*hengev1.Partition, own bool, _ error) {
	for _, rows := range written {
		switch {
		case t == nil:
			return nil, false, refusal.Invalid("Only SELECT and MODIFY on a table can be limited to rows")
		case rows.Owner != "" && rows.Owner != t.Partition[0].Name:
			return nil, false, refusal.Invalid("Only the first column of the partition key, %s, can be CURRENT_USER", t.Partition[0].Name)
		case rows.Owner != "":
			own = true
			continue
		}
		k := &keys{
			Compiler: term.Compiler{Table: t, UserTypes: statement.UserTypes(ctx, call.Core, t.Keyspace)}, scope: term.Scope{Now: call.Now},
			all: [][]*hengev1.Value{nil}, room: limits.GrantPartitions - len(partitions),
		}
		for _, r := range rows.Where {
			if err := k.extend(r); err != nil {
				return nil, false, err
			}
		}
		for _, key := range k.all {
			partitions = append(partitions, &hengev1.Partition{Key: key})
		}
	}
	return partitions, own, nil
}

// keys is those that some relations allow, which have values for the same leading columns of a partition key.
type keys struct {
	term.Compiler
	scope term.Scope
	all   [][]*hengev1.Value
	room  int
}

// extend gives each key the values of the next columns, once for each choice that a relation has.
func (k *keys) extend(r *syntax.Relation) error {
	names, next := r.Columns, k.Table.Partition[len(k.all[0]):]
	if names == nil {
		names = []string{r.Column}
	}
	choices := []*syntax.Term{r.Operand}
	if r.Comparison == syntax.In {
		choices = r.Operand.Args
	}
	next = next[:min(len(next), len(names))]
	inOrder := slices.EqualFunc(names, next, func(name string, c *layout.Column) bool { return name == c.Name })
	switch {
	case !inOrder || r.Token || r.Key != nil || r.Comparison != syntax.Equal && r.Comparison != syntax.In:
		return refusal.Invalid("The WHERE of a grant restricts the columns of the partition key, or its leading ones, in their order, by = or IN")
	// Without a partition, it would be for all rows.
	case len(choices) == 0 || len(k.all)*len(choices) > k.room:
		return refusal.Invalid("The WHERE of a grant names from 1 to %d partitions", limits.GrantPartitions)
	}
	var longer [][]*hengev1.Value
	for _, choice := range choices {
		terms := []*syntax.Term{choice}
		if r.Columns != nil {
			terms = choice.Args
		}
		values, err := k.values(next, terms)
		if err != nil {
			return err
		}
		for _, key := range k.all {
			longer = append(longer, slices.Concat(key, values))
		}
	}
	k.all = longer
	return nil
}

func (k *keys) values(columns []*layout.Column, terms []*syntax.Term) (values []*hengev1.Value, _ error) {
	if len(terms) != len(columns) {
		return nil, refusal.Invalid("Expected %d elements in value tuple, but got %d", len(columns), len(terms))
	}
	for i, c := range columns {
		compiled, err := k.Compile(terms[i], term.Into(c))
		if err != nil {
			return nil, err
		}
		v, err := compiled.Required(&k.scope, c.Name)
		if err == nil {
			v, err = layout.Store(c.Stored.Type, v)
		}
		if err != nil {
			return nil, err
		}
		values = append(values, v.Proto())
	}
	return values, nil
}

// describe returns a grant's permission with its limits, as GRANT takes them. It reports false for one that has
// outlasted its table, as it may for a moment.
func describe(g *hengev1.Grant, all *core.Schema) (string, bool) {
	text, t := access.NameOf(g.Permission), all.Keyspace(g.Keyspace).Table(g.Table)
	if g.Table != "" && t == nil {
		return "", false
	}
	if len(g.Columns) > 0 {
		names := make([]string, len(g.Columns))
		for i, name := range g.Columns {
			names[i] = syntax.QuoteName(name)
		}
		text += " (" + strings.Join(names, ", ") + ")"
	}
	var alternatives []string
	if g.OwnRows {
		alternatives = append(alternatives, syntax.QuoteName(t.Partition[0].Name)+" = CURRENT_USER")
	}
	for _, partition := range g.Partitions {
		var relations []string
		for i, column := range t.Partition[:min(len(t.Partition), len(partition.Key))] {
			// A router has checked it. One that no longer fits matches no row, and is shown as null.
			v, err := value.FromProto(partition.Key[i])
			if err == nil {
				v, _ = column.Conform(v)
			}
			relations = append(relations, syntax.QuoteName(column.Name)+" = "+cqltype.Quote(layout.ShownType(column.Type), layout.Show(column.Type, v)))
		}
		alternatives = append(alternatives, strings.Join(relations, " AND "))
	}
	if alternatives != nil {
		text += " WHERE " + strings.Join(alternatives, " OR ")
	}
	return text, true
}
