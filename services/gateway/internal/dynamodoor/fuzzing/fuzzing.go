// Package fuzzing has what the fuzz tests of the door's parsers share: an item, and the checks of whatever they accept.
package fuzzing

import (
	"testing"

	"github.com/go-faster/jx"
	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/dynamojson"
	"github.com/hengedb/henge/pkg/edit"
	"github.com/hengedb/henge/pkg/expr"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/record"
	"github.com/hengedb/henge/pkg/schema"
)

// Subject is an open table with the key p and s, and an item of it that has every type.
type Subject struct {
	Table *schema.Table
	Item  schema.Row
}

// NewSubject returns the same each time.
func NewSubject(t testing.TB) Subject {
	stored, err := schema.Define(&hengev1.Table{
		Name: "things", Open: true, Mode: hengev1.Mode_MODE_ORDERED, PartitionKey: []string{"p"}, ClusteringKey: []*hengev1.ClusteringColumn{{Name: "s"}},
		Columns: []*hengev1.Column{{Name: "p", Type: "text"}, {Name: "s", Type: "number"}},
	})
	require.NoError(t, err)
	table, err := schema.Compile(stored)
	require.NoError(t, err)
	item, err := dynamojson.DecodeItem(jx.DecodeStr(`{"p": {"S": "a"}, "s": {"N": "1"}, "n": {"N": "9e125"}, "b": {"B": "AP8="}, "t": {"BOOL": true}, "z": {"NULL": true},
		"l": {"L": [{"N": "1"}, {"L": []}]}, "m": {"M": {"k": {"S": ""}, "m": {"M": {}}}}, "x": {"SS": ["a"]}, "y": {"NS": ["1", "2"]}}`))
	require.NoError(t, err)
	return Subject{table, item}
}

// Edit checks a condition and changes, either of which may be nil, and evaluates them with the item and without.
func (s Subject) Edit(t *testing.T, condition *clusterv1.Expression, changes []*clusterv1.Change) {
	trees := []*clusterv1.Expression{condition}
	for _, change := range changes {
		trees = append(trees, change.Operand)
	}
	for _, tree := range trees {
		// A tree may be too large for the evaluator, but never malformed.
		if err := (&expr.Check{Table: s.Table}).Add(tree); err != nil {
			require.True(t, fault.Is(err, fault.LimitExceeded), "%v", err)
			return
		}
	}
	key := []*clusterv1.Field{{Name: "p", Value: s.Item.Get("p")}, {Name: "s", Value: s.Item.Get("s")}}
	plan, refused := edit.New(s.Table, &clusterv1.Edit{Operation: clusterv1.Operation_OPERATION_UPDATE, Row: key, Changes: changes, KeepRow: true})
	for _, item := range []schema.Row{s.Item, nil} {
		if condition != nil {
			_, err := new(expr.Budget).Holds(condition, item)
			requireCallersFault(t, err)
		}
		if requireCallersFault(t, refused); refused == nil {
			_, err := plan.Records(schema.Stamp{Time: record.At(1)}, edit.Current{Row: item}, new(expr.Budget))
			requireCallersFault(t, err)
		}
	}
}

func requireCallersFault(t *testing.T, err error) {
	require.True(t, err == nil || fault.Is(err, fault.InvalidRequest, fault.WrongType, fault.LimitExceeded), "%v", err)
}
