package record_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/record"
	"github.com/hengedb/henge/pkg/value"
)

func alive(column, path string, time record.Timestamp) record.Cell {
	return record.Cell{Column: []byte(column), Path: []byte(path), Time: time, Value: value.Value{1}}
}

func tombstone(column, path string, time record.Timestamp) record.Cell {
	return record.Cell{Column: []byte(column), Path: []byte(path), Time: time}
}

func TestOnlySomeTombstonesAreWorthARewrite(t *testing.T) {
	expiring := alive("a", "", 5)
	expiring.Expiry = 100
	for name, test := range map[string]struct {
		record.Record
		isHead bool
		now    int64
		since  record.Timestamp
	}{
		"a row that was put":        {Record: record.New(4, []record.Cell{alive("a", "", 5)})},
		"a collection that was set": {Record: record.New(0, []record.Cell{tombstone("a", "", 4), alive("a", "x", 5)})},
		"a cell yet to expire":      {Record: record.New(4, []record.Cell{expiring}), now: 99},
		"a cell that has expired":   {Record: record.New(4, []record.Cell{expiring}), now: 100, since: 4},
		"a deleted row":             {Record: record.New(4, nil), since: 4},
		"a deleted partition":       {Record: record.New(4, []record.Cell{alive("a", "", 5)}), isHead: true, since: 4},
		"a deleted column":          {Record: record.New(0, []record.Cell{tombstone("a", "", 4), alive("b", "", 5)}), since: 4},
		"a deleted element":         {Record: record.New(0, []record.Cell{tombstone("a", "x", 6), alive("a", "y", 5)}), since: 6},
	} {
		require.Equal(t, test.since, test.DeadSince(test.isHead, test.now), name)
	}
}

func TestAPurgeLeavesWhatCameAfterItsList(t *testing.T) {
	span := func(start, end string, time record.Timestamp) record.Range {
		return record.Range{Start: []byte(start), End: []byte(end), Time: time}
	}
	old := record.New(2, []record.Cell{tombstone("a", "", 3), tombstone("b", "", 3), tombstone("c", "", 7)})
	old.Ranges = record.Ranges{span("a", "m", 3)}
	listed := old.Dead(5, 0)

	later := record.New(0, []record.Cell{tombstone("b", "", 4), alive("d", "", 4)})
	later.Ranges = record.Ranges{span("k", "p", 4), span("p", "z", 3)}
	want := record.New(0, []record.Cell{tombstone("b", "", 4), tombstone("c", "", 7), alive("d", "", 4)})
	want.Ranges = later.Ranges
	require.Equal(t, want.Encode(), record.Merge(old, later).Without(listed).Encode())
}
