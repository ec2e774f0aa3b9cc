package ring_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"
	"pgregory.net/rapid"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
	"github.com/hengedb/henge/test/cluster"
	_ "github.com/hengedb/henge/test/seeded"
)

const partitions = 4

var (
	small   = rapid.IntRange(-2, 2)
	words   = rapid.SampledFrom([]string{"", "a", "a\x00", "ab", "b"})
	rowKeys = rapid.Custom(func(t *rapid.T) rowKey {
		return rowKey{rapid.IntRange(0, partitions-1).Draw(t, "p"), small.Draw(t, "c"), words.Draw(t, "d")}
	})
)

// Writes arrive out of order, and each misses one replica for good. Reads must still agree with a
// map that took them in order.
func TestATableBehavesAsAMap(t *testing.T) {
	r, tables := start(t, cluster.Options{HintBytes: noHints}), 0
	_, err := r.CreateKeyspace(t.Context(), &hengev1.CreateKeyspaceRequest{Name: "two_ranges", RangeCount: 2})
	require.NoError(t, err)

	rapid.Check(t, func(rt *rapid.T) {
		tables++
		run := &randomRun{ring: r, t: rt, table: modelTable(fmt.Sprint("m", tables)), model: model{cells: map[place]cell{}}}
		run.table.Keyspace = "two_ranges"
		r.create(run.table)
		for range rapid.IntRange(1, 8).Draw(rt, "rounds") {
			var writes []*hengev1.Write
			for range rapid.IntRange(1, 15).Draw(rt, "writes") {
				writes = append(writes, run.drawWrite())
			}
			for _, write := range rapid.Permutation(writes).Draw(rt, "order") {
				run.withoutOne(func() { run.send(write) })
			}
			if rapid.Bool().Draw(rt, "an hour passes") {
				r.Advance(time.Hour)
				run.model.hour++
			}
			for range 4 {
				run.withoutOne(run.checkRead)
			}
		}

		want := run.model.scan(partitions)
		require.Equal(rt, want, run.scanAt(all))
		for node := range 3 {
			r.only(node, func() { require.Equal(rt, want, run.scanAt(one), "a read at ALL repairs every replica") })
		}
	})
}

// Writes go alone, in transactions or in an interactive one, which must read its own writes.
func TestAnOrderedTableBehavesAsAMap(t *testing.T) {
	r, tables := start(t, cluster.Options{Tick: quickTick, Ranges: 2}), 0
	rapid.Check(t, func(rt *rapid.T) {
		tables++
		run := &randomRun{ring: r, t: rt, table: modelTable(fmt.Sprint("m", tables)), model: model{cells: map[place]cell{}}}
		run.table.Mode = hengev1.Mode_MODE_ORDERED
		r.create(run.table)
		for range rapid.IntRange(1, 30).Draw(rt, "steps") {
			switch rapid.IntRange(0, 19).Draw(rt, "how") {
			case 10:
				r.advance(time.Hour)
				run.model.hour++
			case 1, 2, 3:
				run.interact()
			default:
				run.send(run.drawWrite())
			}
			run.checkRead()
		}
	})
}

func (r *randomRun) interact() {
	x := r.begin()
	for range rapid.IntRange(1, 6).Draw(r.t, "writes") {
		write := r.drawWrite()
		var item *hengev1.TransactItem
		switch {
		case write.GetPut() != nil:
			item = client.PutItem(write.GetPut())
		case write.GetUpdate() != nil:
			item = client.UpdateItem(write.GetUpdate())
		default:
			item = client.DeleteItem(write.GetDelete())
		}
		require.NoError(r.t, x.write(item))

		p := rowKeys.Draw(r.t, "read").p
		query := &hengev1.QueryRequest{Table: r.table.Name, Key: columns{"p": number(p)}, PageSize: rapid.Uint32Range(0, 2).Draw(r.t, "page size"), Reverse: rapid.Bool().Draw(r.t, "reverse")}
		want := r.model.rows(p, nil)
		if query.Reverse {
			slices.Reverse(want)
		}
		require.Equal(r.t, want, x.query(query))
	}
	require.NoError(r.t, x.commit())
}

type randomRun struct {
	*ring
	t     *rapid.T
	table *hengev1.Table
	model model
	clock int64
}

func (r *randomRun) withoutOne(do func()) { r.without(do, rapid.IntRange(0, 2).Draw(r.t, "absent")) }

func (r *randomRun) send(write *hengev1.Write) {
	response, err := r.BatchWrite(r.ring.t.Context(), &hengev1.BatchWriteRequest{Writes: []*hengev1.Write{write}})
	require.NoError(r.t, err)
	require.Empty(r.t, response.Failures)
}

// drawWrite returns a write, and applies it to the model.
func (r *randomRun) drawWrite() *hengev1.Write {
	r.clock++
	options, lastHour := &hengev1.WriteOptions{Timestamp: proto.Int64(r.clock)}, math.MaxInt
	if r.table.Mode == hengev1.Mode_MODE_ORDERED {
		options.Timestamp = nil
	}
	if hours := rapid.IntRange(0, 2).Draw(r.t, "ttl"); hours > 0 {
		options.TtlSeconds, lastHour = proto.Uint32(uint32(hours*3600-1800)), r.model.hour+hours-1
	}
	k, v := rowKeys.Draw(r.t, "key"), small.Draw(r.t, "value")
	column := rapid.SampledFrom([]string{"a", "attribute", "s", "tags"}).Draw(r.t, "column")
	at, written := place{rowKey: k, column: column}, number(v)
	switch column {
	case "s":
		at = static(k.p)
	case "tags":
		at.member, written = v, setOf(written)
	}
	inColumn := func(other place) bool { return other.rowKey == at.rowKey && other.column == column }
	update := func(action hengev1.Action, v *hengev1.Value) *hengev1.Write {
		return &hengev1.Write{Kind: &hengev1.Write_Update{Update: &hengev1.UpdateRequest{
			Keyspace: r.table.Keyspace, Table: r.table.Name, Key: k.columns(), Options: options,
			Changes: []*hengev1.Change{{Column: column, Action: action, Value: v}},
		}}}
	}
	deletion := &hengev1.DeleteRequest{Keyspace: r.table.Keyspace, Table: r.table.Name, Key: k.columns(), Options: options}

	switch choice := rapid.IntRange(0, 19).Draw(r.t, "operation"); {
	case choice < 7:
		r.model.removeRows(func(other rowKey) bool { return other == k })
		r.model.cells[place{rowKey: k}], r.model.cells[at] = cell{0, lastHour}, cell{v, lastHour}
		return &hengev1.Write{Kind: &hengev1.Write_Put{Put: &hengev1.PutRequest{
			Keyspace: r.table.Keyspace, Table: r.table.Name, Row: with(k.columns(), column, written), Options: options,
		}}}
	case choice < 9 && column == "tags":
		r.model.cells[at] = cell{v, lastHour}
		return update(hengev1.Action_ACTION_ADD, written)
	case choice < 11 && column == "tags":
		delete(r.model.cells, at)
		return update(hengev1.Action_ACTION_DISCARD, written)
	case choice < 12:
		r.model.remove(inColumn)
		r.model.cells[at] = cell{v, lastHour}
		return update(hengev1.Action_ACTION_SET, written)
	case choice < 13:
		r.model.remove(inColumn)
		return update(hengev1.Action_ACTION_REMOVE, nil)
	case choice < 15:
		r.model.removeRows(func(other rowKey) bool { return other == k })
	case choice < 19:
		var match func(rowKey) bool
		deletion.Scope = hengev1.Scope_SCOPE_RANGE
		deletion.Key, deletion.Range, match = r.drawRange(k)
		r.model.removeRows(func(other rowKey) bool { return other.p == k.p && match(other) })
	default:
		deletion.Scope, deletion.Key = hengev1.Scope_SCOPE_PARTITION, columns{"p": number(k.p)}
		r.model.remove(func(other place) bool { return other.p == k.p })
	}
	return &hengev1.Write{Kind: &hengev1.Write_Delete{Delete: deletion}}
}

// drawRange returns some rows of k's partition, as a request names them and as a test of a key.
func (r *randomRun) drawRange(k rowKey) (columns, *hengev1.KeyRange, func(rowKey) bool) {
	other, prefix := rowKeys.Draw(r.t, "other end"), columns{"p": number(k.p), "c": number(k.c)}
	switch rapid.IntRange(0, 3).Draw(r.t, "form") {
	case 0:
		return prefix, nil, func(x rowKey) bool { return x.c == k.c }
	case 1:
		return prefix, &hengev1.KeyRange{BeginsWith: text(k.d)}, func(x rowKey) bool { return x.c == k.c && strings.HasPrefix(x.d, k.d) }
	case 2:
		bounds, within := drawBounds(r.t, k.d, other.d, text)
		return prefix, bounds, func(x rowKey) bool { return x.c == k.c && within(x.d) }
	default:
		bounds, within := drawBounds(r.t, k.c, other.c, number)
		return columns{"p": number(k.p)}, bounds, func(x rowKey) bool { return within(x.c) }
	}
}

func drawBounds[T int | string](t *rapid.T, low, high T, toValue func(T) *hengev1.Value) (*hengev1.KeyRange, func(T) bool) {
	bounds := &hengev1.KeyRange{
		Lower: &hengev1.Bound{Value: toValue(low), Exclusive: rapid.Bool().Draw(t, "above")},
		Upper: &hengev1.Bound{Value: toValue(high), Exclusive: rapid.Bool().Draw(t, "below")},
	}
	switch rapid.IntRange(0, 2).Draw(t, "open end") {
	case 1:
		bounds.Lower = nil
	case 2:
		bounds.Upper = nil
	}
	return bounds, func(x T) bool {
		return (bounds.Lower == nil || x > low || x == low && !bounds.Lower.Exclusive) &&
			(bounds.Upper == nil || x < high || x == high && !bounds.Upper.Exclusive)
	}
}

func (r *randomRun) scanAt(level hengev1.Consistency) []string {
	rows, err := r.tryScan(&hengev1.ScanRequest{
		Keyspace: r.table.Keyspace, Table: r.table.Name, Consistency: level, PageSize: rapid.Uint32Range(0, 4).Draw(r.t, "page size"),
	})
	require.NoError(r.t, err)
	return rows
}

func (r *randomRun) checkRead() {
	k := rowKeys.Draw(r.t, "key")
	query := &hengev1.QueryRequest{
		Keyspace: r.table.Keyspace, Table: r.table.Name, Key: columns{"p": number(k.p)},
		PageSize: rapid.Uint32Range(0, 3).Draw(r.t, "page size"), Reverse: rapid.Bool().Draw(r.t, "reverse"),
	}
	var match func(rowKey) bool
	switch rapid.IntRange(0, 4).Draw(r.t, "read") {
	case 0:
		require.Equal(r.t, r.model.scan(partitions), r.scanAt(quorum))
		return
	case 1:
		response, err := r.Get(r.ring.t.Context(), &hengev1.GetRequest{Keyspace: r.table.Keyspace, Table: r.table.Name, Key: k.columns()})
		require.NoError(r.t, err)
		require.Equal(r.t, strings.Join(r.model.rows(k.p, func(other rowKey) bool { return other == k }), ""), show(response.Row))
		return
	case 2, 3:
		query.Key, query.Range, match = r.drawRange(k)
	}
	want := r.model.rows(k.p, match)
	if query.Reverse {
		slices.Reverse(want)
	}
	require.Equal(r.t, want, slices.Concat(r.pages(r.t, query)...))
}
