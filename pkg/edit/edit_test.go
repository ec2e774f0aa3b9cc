package edit_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/edit"
	"github.com/hengedb/henge/pkg/expr"
	"github.com/hengedb/henge/pkg/record"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/pkg/value"
)

func table(t *testing.T) *schema.Table {
	stored, err := schema.Define(&hengev1.Table{
		Name: "t", Open: true, PartitionKey: []string{"p"}, ClusteringKey: []*hengev1.ClusteringColumn{{Name: "c"}},
		Columns: []*hengev1.Column{
			{Name: "p", Type: "int"}, {Name: "c", Type: "int"}, {Name: "small", Type: "tinyint"}, {Name: "counts", Type: "map<text, int>"},
		},
	})
	require.NoError(t, err)
	compiled, err := schema.Compile(stored)
	require.NoError(t, err)
	return compiled
}

func must(v value.Value, err error) value.Value {
	if err != nil {
		panic(err)
	}
	return v
}

func number(digits string) value.Value   { return must(value.Parse(value.Number, digits)) }
func text(content string) value.Value    { return must(value.NewText(content)) }
func setOf(v ...value.Value) value.Value { return must(value.NewSet(v...)) }

func document(key string, v value.Value) value.Value {
	return must(value.NewMap(value.Entry{Key: text(key), Value: v}))
}

type tree = *clusterv1.Expression

func literal(v value.Value) tree { return &clusterv1.Expression{Op: clusterv1.Op_OP_VALUE, Value: v} }
func column(name string) tree    { return &clusterv1.Expression{Op: clusterv1.Op_OP_COLUMN, Column: name} }

func call(name string, args ...tree) tree {
	return &clusterv1.Expression{Op: clusterv1.Op(clusterv1.Op_value["OP_"+name]), Args: args}
}

// change takes a path such as "doc.list.0".
func change(action, path string, operand tree) *clusterv1.Change {
	steps := strings.Split(path, ".")
	c := &clusterv1.Change{Column: steps[0], Action: hengev1.Action(hengev1.Action_value["ACTION_"+action]), Operand: operand}
	for _, step := range steps[1:] {
		key, err := value.Parse(value.Bigint, step)
		if err != nil {
			key = text(step)
		}
		c.Path = append(c.Path, key)
	}
	return c
}

// update returns the changed columns as "name=value", or the error.
func update(t *testing.T, changes ...*clusterv1.Change) string {
	current := schema.Row{
		{Name: "n", Value: number("0.1")},
		{Name: "big", Value: number("1e60")},
		{Name: "small", Value: must(value.Parse(value.Tinyint, "127"))},
		{Name: "s", Value: text("abc")},
		{Name: "tags", Value: setOf(text("a"), text("b"))},
		{Name: "doc", Value: document("list", value.NewList(number("0"), number("1"), number("2")))},
	}
	tbl := table(t)
	key := []*clusterv1.Field{{Name: "p", Value: number("1")}, {Name: "c", Value: number("1")}}
	plan, err := edit.New(tbl, &clusterv1.Edit{Operation: clusterv1.Operation_OPERATION_UPDATE, Row: key, Changes: changes})
	if err != nil {
		return err.Error()
	}
	records, err := plan.Records(schema.Stamp{Time: record.At(1)}, edit.Current{Row: current}, new(expr.Budget))
	if err != nil {
		return err.Error()
	}
	var shown []string
	for _, field := range tbl.Row(records[0].Key, record.Record{Cells: records[0].Live(0, 0)})[len(key):] {
		shown = append(shown, field.Name+"="+field.Value.String())
	}
	return strings.Join(shown, " ")
}

func TestComputedChanges(t *testing.T) {
	one, x := literal(number("1")), literal(text("x"))
	for want, changes := range map[string][]*clusterv1.Change{
		"n=0.3":                              {change("ADD", "n", literal(number("0.2")))},
		"n=-0.9":                             {change("SET", "n", call("SUBTRACT", column("n"), one))},
		"new=1":                              {change("ADD", "new", one)},
		"new=2":                              {change("SET", "new", call("ADD", call("IF_ABSENT", column("new"), one), one))},
		"new=3":                              {change("SET", "new", call("SIZE", column("s")))},
		"n=abc s=0.1":                        {change("SET", "n", column("s")), change("SET", "s", column("n"))},
		"tags=set(b, c)":                     {change("ADD", "tags", literal(setOf(text("c")))), change("DISCARD", "tags", literal(setOf(text("a"))))},
		"counts=map(k, 1)":                   {change("ADD", "counts.k", one)},
		"doc=map(list, list(0, 2, 2))":       {change("ADD", "doc.list.1", one)},
		"doc=map(list, list(0, 1, 2, x))":    {change("SET", "doc.list.9", x), change("REMOVE", "doc.list.3", nil)},
		"doc=map(list, list(x))":             {change("REMOVE", "doc.list.0", nil), change("REMOVE", "doc.list.1", nil), change("SET", "doc.list.2", x)},
		"doc=map(a, x, list, list(0, 1, 2))": {change("SET", "doc.a", x), change("REMOVE", "doc.no.such", nil)},
		"doc=map()":                          {change("DISCARD", "doc", literal(setOf(text("list"))))},
		"new=list(x, 0, 1, 2)":               {change("SET", "new", call("CONCAT", literal(value.NewList(text("x"))), call("ELEMENT", column("doc"), literal(text("list")))))},
	} {
		require.Equal(t, want, update(t, changes...))
	}
}

func TestChangesThatCannotBeMadeAreRefusedNotRounded(t *testing.T) {
	one := literal(number("1"))
	deep := number("1")
	for range 32 {
		deep = value.NewList(deep)
	}
	for want, changes := range map[string][]*clusterv1.Change{
		"at most 38 significant digits":     {change("ADD", "big", one)},
		"128 is out of range for tinyint":   {change("ADD", "small", one)},
		"not text and number":               {change("ADD", "s", one)},
		"and one is absent":                 {change("SET", "n", call("ADD", column("none"), one))},
		"that the row does not have":        {change("SET", "n", column("none"))},
		"set that first":                    {change("SET", "doc.no.such", one)},
		"must be of one kind":               {change("ADD", "tags", literal(setOf(number("1"))))},
		"a list cannot be added to set":     {change("ADD", "tags", literal(value.NewList()))},
		"expected int, got text":            {change("SET", "counts.k", literal(text("x")))},
		"or a part of it, is changed twice": {change("SET", "doc.list", one), change("REMOVE", "doc.list.0", nil)},
		"nests at most 32 levels":           {change("SET", "doc.deep", literal(deep))},
		"ADD cannot take 1 operands":        {change("SET", "n", call("ADD", one))},
	} {
		require.Contains(t, update(t, changes...), want)
	}
}

func TestNoKeyGathersManyRangeTombstones(t *testing.T) {
	tbl, stored := table(t), map[string]record.Record{}
	for c := range int64(3000) {
		plan, err := edit.New(tbl, &clusterv1.Edit{
			Operation: clusterv1.Operation_OPERATION_DELETE_RANGE, Row: []*clusterv1.Field{{Name: "p", Value: number("1")}},
			Range: &clusterv1.KeyRange{Lower: must(value.NewInteger(value.Int, 7*c))},
		})
		require.NoError(t, err)
		records, err := plan.Records(schema.Stamp{Time: record.At(c)}, edit.Current{}, new(expr.Budget))
		require.NoError(t, err)
		for _, r := range records {
			stored[string(r.Key)] = record.Merge(stored[string(r.Key)], r.Record)
		}
	}
	for _, r := range stored {
		require.LessOrEqual(t, len(r.Ranges), 256)
	}
}
