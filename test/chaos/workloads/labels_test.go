package workloads

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/test/chaos/history"
)

func TestALookupMustFindWhatWasAcknowledgedAndNothingElse(t *testing.T) {
	write := func(value int64, outcome history.Outcome) history.Op {
		return history.Op{Kind: kindWrite, Rows: map[string]int64{"a": value}, Outcome: outcome}
	}
	lookup := func(label int64, rows map[string]int64) history.Op {
		return history.Op{Kind: kindLookup, Value: label, Rows: rows, Outcome: history.Acknowledged}
	}
	first, found := write(4, history.Acknowledged), map[string]int64{"a": 4}
	require.NoError(t, checkLabels([]history.Op{first, lookup(1, found), lookup(2, nil), write(5, history.Unknown), lookup(1, nil), lookup(2, nil)}))
	require.ErrorContains(t, checkLabels([]history.Op{first, lookup(1, nil)}), "missed row a")
	require.ErrorContains(t, checkLabels([]history.Op{first, write(5, history.Failed), lookup(1, nil)}), "missed row a")
	require.ErrorContains(t, checkLabels([]history.Op{first, lookup(2, found)}), "found 4 in row a under label 2")
	require.ErrorContains(t, checkLabels([]history.Op{first, write(0, history.Acknowledged), lookup(1, found)}), "can only hold one of [0]")
}
