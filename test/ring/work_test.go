package ring_test

import (
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/test/cluster"
)

func listOfCopies(v *hengev1.Value, count int) *hengev1.Value {
	return client.List(slices.Repeat([]*hengev1.Value{v}, count)...)
}

// inBothModes runs a test on a table like "t" of each mode, with a list of booleans named flags.
func inBothModes(t *testing.T, test func(r *ring, table string)) {
	// Under the race detector, a whole budget of work outlasts an election at the usual tick.
	r := start(t, cluster.Options{Tick: 600 * time.Millisecond})
	for _, mode := range []hengev1.Mode{hengev1.Mode_MODE_TUNABLE, hengev1.Mode_MODE_ORDERED} {
		r.create(&hengev1.Table{
			Name: mode.String(), Mode: mode, Open: true, Columns: declare("p int", "c int", "flags list<boolean>"),
			PartitionKey: []string{"p"}, ClusteringKey: []*hengev1.ClusteringColumn{{Name: "c"}},
		})
		test(r, mode.String())
	}
}

func TestTheWorkOfExpressionsIsBounded(t *testing.T) {
	const length = limits.ExpressionSteps / 100
	// searches passes over the list that many times, and is then true.
	searches := func(count int) *hengev1.Condition {
		terms := slices.Repeat([]*hengev1.Condition{compare("v", hengev1.Operator_OPERATOR_CONTAINS, number(2))}, count)
		terms = append(terms, compare("v", hengev1.Operator_OPERATOR_CONTAINS, number(1)))
		return &hengev1.Condition{Kind: &hengev1.Condition_Any{Any: &hengev1.Conditions{Conditions: terms}}}
	}
	inBothModes(t, func(r *ring, table string) {
		for c := range 3 {
			_, err := r.Put(t.Context(), &hengev1.PutRequest{Table: table, Row: with(key(c), "v", listOfCopies(number(1), length))})
			require.NoError(t, err)
		}
		query := &hengev1.QueryRequest{Table: table, Key: columns{"p": number(1)}, Columns: []string{"c"}, Filter: searches(60)}
		require.Equal(t, [][]string{{"c=0", "c=1"}, {"c=2"}}, r.pages(t, query))

		query.Filter = searches(101)
		_, err := r.Query(t.Context(), query)
		refused(t, err, fault.LimitExceeded, "steps")
		_, err = r.Delete(t.Context(), &hengev1.DeleteRequest{Table: table, Key: key(0), Condition: searches(101)})
		refused(t, err, fault.LimitExceeded, "steps")

		update := &hengev1.UpdateRequest{Table: table, Key: key(0)}
		for i := range uint32(100) {
			update.Changes = append(update.Changes, &hengev1.Change{Column: "v", Steps: []*hengev1.Step{{Kind: &hengev1.Step_Index{Index: i}}}, Value: number(2)})
		}
		_, err = r.Update(t.Context(), update)
		refused(t, err, fault.LimitExceeded, "steps")
	})
}

func TestValuesAreMeasuredAsTheyAreStored(t *testing.T) {
	r := start(t, cluster.Options{})
	thousandDigits := &hengev1.Value{Kind: &hengev1.Value_Varint{Varint: "1e999"}}
	fits, tooLarge := listOfCopies(thousandDigits, 1000), listOfCopies(thousandDigits, 2000)
	refused(t, r.tryPut(quorum, with(key(0), "v", tooLarge)), fault.LimitExceeded, "numbers written out")

	wide := key(0)
	for i := range 10 {
		wide["v"+strconv.Itoa(i)] = fits
	}
	refused(t, r.tryPut(quorum, wide), fault.LimitExceeded, "a request's values take at most")

	equal := compare("v", hengev1.Operator_OPERATOR_EQUAL, fits)
	twice := &hengev1.Condition{Kind: &hengev1.Condition_Any{Any: &hengev1.Conditions{Conditions: []*hengev1.Condition{equal, equal}}}}
	_, err := r.Query(t.Context(), &hengev1.QueryRequest{Table: "t", Key: columns{"p": number(1)}, Filter: twice})
	refused(t, err, fault.LimitExceeded, "the values in a request's expressions")
}

func TestAWriteMakesALimitedNumberOfCells(t *testing.T) {
	inBothModes(t, func(r *ring, table string) {
		full := listOfCopies(client.Boolean(true), limits.WriteCells)
		_, err := r.Put(t.Context(), &hengev1.PutRequest{Table: table, Row: with(key(0), "flags", full)})
		require.NoError(t, err)
		_, err = r.Put(t.Context(), &hengev1.PutRequest{Table: table, Row: with(with(key(0), "flags", full), "v", number(1))})
		refused(t, err, fault.LimitExceeded, "at most 65535 columns and elements")
		_, err = r.Update(t.Context(), &hengev1.UpdateRequest{Table: table, Key: key(0), Changes: []*hengev1.Change{{Column: "flags", Value: full}, {Column: "v", Value: number(1)}}})
		refused(t, err, fault.LimitExceeded, "at most 65535 columns and elements")
	})
}
