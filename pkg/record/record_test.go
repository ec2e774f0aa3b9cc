package record_test

import (
	"bytes"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/hengedb/henge/pkg/record"
	"github.com/hengedb/henge/pkg/value"
	_ "github.com/hengedb/henge/test/seeded"
)

// Few times, places and values, so that ties and overlaps are the rule.
var (
	times    = rapid.Map(rapid.Int64Range(-1, 2), record.At)
	optional = rapid.OneOf(rapid.Just(record.Timestamp(0)), times)
	values   = rapid.SampledFrom([]value.Value{nil, value.NewNull(), value.NewBlob(nil), value.NewBlob([]byte{1}), value.NewBoolean(true)})
	names    = rapid.SampledFrom([][]byte{{}, {1}, {1, 0}})

	cells = rapid.Custom(func(t *rapid.T) record.Cell {
		cell := record.Cell{Column: names.Draw(t, "column"), Path: names.Draw(t, "path"), Time: times.Draw(t, "time"), Value: values.Draw(t, "value")}
		if cell.Value != nil {
			cell.Expiry, cell.ExactKey = rapid.Int64Range(0, 2).Draw(t, "expiry"), values.Draw(t, "exact key")
		}
		return cell
	})
	ranges = rapid.Custom(func(t *rapid.T) record.Range {
		start := rapid.ByteRange(0, 6).Draw(t, "start")
		return record.Range{Start: []byte{start}, End: []byte{rapid.ByteRange(start+1, 7).Draw(t, "end")}, Time: times.Draw(t, "time")}
	})
	records = rapid.Custom(func(t *rapid.T) record.Record {
		r := record.New(optional.Draw(t, "deleted"), rapid.SliceOfN(cells, 0, 6).Draw(t, "cells"))
		r.RangesDeleted, r.ExactKey = optional.Draw(t, "ranges deleted"), values.Draw(t, "exact key")
		for _, deleted := range rapid.SliceOfN(ranges, 0, 3).Draw(t, "ranges") {
			r = record.Merge(r, record.Record{Ranges: record.Ranges{deleted}})
		}
		return r
	})
)

func TestMergeLaws(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			a, b, c := records.Draw(t, "a"), records.Draw(t, "b"), records.Draw(t, "c")
			before, ab := a.Encode(), record.Merge(a, b)
			require.Equal(t, ab.Encode(), record.Merge(b, a).Encode(), "commutative")
			require.Equal(t, record.Merge(ab, c).Encode(), record.Merge(a, record.Merge(b, c)).Encode(), "associative")
			require.Equal(t, before, record.Merge(a, a).Encode(), "idempotent")
			require.Equal(t, ab.Encode(), record.Merge(ab, b).Encode(), "a repeat changes nothing")
			require.Equal(t, before, a.Encode(), "its arguments are unchanged")
		}
	})
}

func TestMergedRangesGiveEachKeyItsLatestDelete(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var merged record.Record
		var want [8]record.Timestamp
		for _, deleted := range rapid.SliceOf(ranges).Draw(t, "ranges") {
			merged = record.Merge(merged, record.Record{Ranges: record.Ranges{deleted}})
			for key := deleted.Start[0]; key < deleted.End[0]; key++ {
				want[key] = max(want[key], deleted.Time)
			}
		}
		for key, time := range want {
			require.Equal(t, time, merged.Ranges.Deleted([]byte{byte(key)}))
		}
	})
}

func TestTiesBreakAsInCassandra(t *testing.T) {
	integer := func(n int64) value.Value {
		v, err := value.NewInteger(value.Int, n)
		require.NoError(t, err)
		return v
	}
	weakestFirst := []record.Cell{
		{Value: integer(1)},
		{Value: integer(2)},
		{Value: integer(-1)}, // Serialized bytes decide, unsigned.
		{Value: integer(2), Expiry: 100},
		{Value: integer(0), Expiry: 200},
		{Value: integer(1), Expiry: 200},
		{},
	}
	at := func(cell record.Cell, micros int64) record.Record {
		cell.Column, cell.Time = []byte{1}, record.At(micros)
		return record.New(0, []record.Cell{cell})
	}
	for i, weaker := range weakestFirst {
		for _, stronger := range weakestFirst[i+1:] {
			require.Equal(t, at(stronger, 5), record.Merge(at(weaker, 5), at(stronger, 5)))
			require.Equal(t, at(stronger, 5), record.Merge(at(stronger, 5), at(weaker, 5)))
			require.Equal(t, at(weaker, 6), record.Merge(at(stronger, 5), at(weaker, 6)), "a later time beats all that")
		}
	}
	require.Empty(t, record.Merge(at(weakestFirst[0], 5), record.Record{Deleted: record.At(5)}).Cells, "a row's tombstone wins a tie")
}

func TestMergeNeverPurges(t *testing.T) {
	dead := record.New(record.At(1), []record.Cell{
		{Column: []byte{1}, Time: record.At(2)},
		{Column: []byte{2}, Time: record.At(2), Expiry: 1, Value: value.NewNull()},
	})
	require.Equal(t, dead, record.Merge(dead, record.Record{}))
	require.Empty(t, dead.Live(0, 1))
}

func TestRecordsSurviveEncoding(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := records.Draw(t, "record")
		stored := r.Encode()
		decoded, err := record.Decode(stored)
		require.NoError(t, err)
		require.Equal(t, stored, decoded.Encode())
		require.Equal(t, r.Deleted, decoded.Deleted)
		require.True(t, slices.EqualFunc(r.Cells, decoded.Cells, func(a, b record.Cell) bool {
			return bytes.Equal(a.Column, b.Column) && bytes.Equal(a.Path, b.Path) && a.Time == b.Time && a.Expiry == b.Expiry &&
				bytes.Equal(a.Value, b.Value) && (a.Value == nil) == (b.Value == nil) && bytes.Equal(a.ExactKey, b.ExactKey)
		}))

		for cut := range stored {
			require.Error(t, record.Check(stored[:cut]))
		}
		require.Error(t, record.Check(append(stored, 0)))
	})
}
