package lookups

import (
	"context"
	"math"
	"sync"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/environment"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/paging"
	"github.com/hengedb/henge/pkg/record"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/services/storage/internal/engine"
	"github.com/hengedb/henge/services/storage/internal/peers"
)

// open returns a store with one index, on the text column g.
func open(t *testing.T) (*Store, *schema.Index) {
	e, err := engine.Open(engine.Config{Env: environment.Silent(), FS: vfs.NewMem(), Dir: "/data/pebble", CacheBytes: 1 << 20})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, e.Close()) })
	table := &clusterv1.Table{Id: keys.TableID(1, keys.TunableRows, 2), KeyspaceId: 1, Definition: &hengev1.Table{
		Name: "t", Mode: hengev1.Mode_MODE_TUNABLE, PartitionKey: []string{"p"}, Columns: []*hengev1.Column{{Name: "p", Type: "text"}, {Name: "g", Type: "text"}},
	}}
	_, err = schema.AddIndex(table, &hengev1.Index{Name: "by_g", PartitionKey: []*hengev1.IndexKey{{Column: "g"}}}, nil, 3, true)
	require.NoError(t, err)
	cache := catalog.NewCache()
	require.NoError(t, cache.Offer(&clusterv1.Catalog{Cluster: &clusterv1.Cluster{Revision: 3}, Tables: []*clusterv1.Table{table}}))
	return Open(environment.Silent(), e, &peers.Ring{Catalog: cache}, 1<<20), cache.Current().TunableIndexes()[0]
}

func TestASweepNeverTakesAnEntryThatAWriteHasBroughtBack(t *testing.T) {
	s, ix := open(t)
	text := func(content string) value.Value {
		v, err := value.NewText(content)
		require.NoError(t, err)
		return v
	}
	row, term := keys.Rows(keys.Partition(ix.Base.Id, []value.Value{text("p")})), text("a")
	lookup, limit := &clusterv1.Lookup{Index: ix.Id, Term: [][]byte{term}}, &clusterv1.Work{Entries: 1 << 10, Bytes: math.MaxInt32}
	var clock int64
	write := func(v value.Value) {
		clock++
		stored := record.New(0, []record.Cell{{Column: ix.Keys[0].Source.Cell, Time: record.At(clock), Value: v}}).Encode()
		require.NoError(t, s.engine.ApplyUnsynced(func(b *engine.Batch) { b.Mutate(&clusterv1.Mutation{Key: row, Record: stored, Merge: true}) }))
	}
	nominees := func() int {
		fetched, err := s.Nominate(t.Context(), &clusterv1.Fetch{Target: &clusterv1.Target{TableId: ix.Base.Id}, Span: paging.Row(row), Limit: limit, Lookup: lookup})
		require.NoError(t, err)
		return len(fetched.Entries)
	}
	sweep := func() {
		_, err := s.Tend(context.Background(), nil, &clusterv1.Tend{Table: ix.Base.Id, Index: ix.Id, Limit: limit, Lookup: lookup, Suspects: [][]byte{row}})
		assert.NoError(t, err)
	}
	other := text("b")
	write(term)
	write(other)
	require.Equal(t, 1, nominees())
	sweep()
	require.Zero(t, nominees())

	for range 300 {
		write(term)
		write(other)
		var sweeping sync.WaitGroup
		sweeping.Go(sweep)
		nominees()
		write(term)
		sweeping.Wait()
		require.Equal(t, 1, nominees())
	}

	// The same, with the write certain to come between the sweep's two looks.
	write(other)
	earlier, err := s.engine.View()
	require.NoError(t, err)
	defer earlier.Close()
	write(term)
	step := &tending{s, &clusterv1.Upkept{Tended: &clusterv1.Tended{}}, ix, limit}
	require.NoError(t, step.sweepEntry(t.Context(), earlier, entryOf(termPrefix(ix, []value.Value{term}), row)))
	require.Equal(t, 1, nominees())
}
