package ring_test

import (
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/test/cluster"
)

func TestALocalIndexTakesInARowThatWasInFlightWhenItWasAdded(t *testing.T) {
	r := startOrdered(t, cluster.Options{Ranges: 1})
	r.put(quorum, grouped(1, 1, "a"))
	r.settled(1, 0, 0)
	// The range commits nothing from the write until its leader has been asked to build the index.
	var mu sync.Mutex
	var held []cluster.Message
	var proposed, asked atomic.Bool
	r.Network.Intercept(func(m cluster.Message) {
		if m.Request.GetRaft() != nil && m.Request.SizeVT() > 8*kib {
			mu.Lock()
			defer mu.Unlock()
			if proposed.Store(true); !asked.Load() {
				held = append(held, m)
				return
			}
		}
		if m.Deliver(m.Done); m.Request.GetLead().GetAlign() != nil {
			mu.Lock()
			defer mu.Unlock()
			asked.Store(true)
			for ; len(held) > 0; held = held[1:] {
				held[0].Deliver(held[0].Done)
			}
		}
	})
	written := make(chan error, 1)
	go func() { written <- r.tryPut(quorum, with(sized(1, 2, 16*kib), "g", text("b"))) }()
	r.eventually(proposed.Load)
	r.index("t", &hengev1.Index{Name: "local", Kind: localIndex, SortKey: indexKeys("g text"), Projection: keysOnly})
	require.NoError(t, <-written)
	require.Equal(t, []string{"c=1 g=a p=1", "c=2 g=b p=1"}, r.scan(&hengev1.ScanRequest{Table: "t", Index: "local"}))
}

func TestTheKeysOfARowsEntriesCountTowardsTheirLimit(t *testing.T) {
	r := startOrdered(t, cluster.Options{})
	r.index("t", &hengev1.Index{Name: "wide", PartitionKey: indexKeys("g text", "h text"), SortKey: indexKeys("values:l list<number>")})
	row := func(key string) columns {
		return with(with(grouped(1, 1, key), "h", text(key)), "l", longestList())
	}
	r.put(quorum, row("a"))
	refused(t, r.tryPut(quorum, row(strings.Repeat("a", limits.IndexKeyBytes))), fault.LimitExceeded, "entries in index wide")
}

// The partitions 1.0 and 1.00 would have one entry between them.
func TestAGlobalIndexCannotSortByADecimalOfTheTablesPartitionKey(t *testing.T) {
	r := startOrdered(t, cluster.Options{})
	for i, kind := range []string{"decimal", "frozen<list<decimal>>"} {
		name := fmt.Sprint("d", i)
		r.create(&hengev1.Table{Name: name, Mode: hengev1.Mode_MODE_ORDERED, Columns: declare("p "+kind, "g text"), PartitionKey: []string{"p"}})
		refused(t, r.tryIndex(name, byGroup()), fault.InvalidRequest, "1.0 and 1.00")
		r.index(name, &hengev1.Index{Name: "both", PartitionKey: indexKeys("g", "p")}, &hengev1.Index{Name: "local", Kind: localIndex, SortKey: indexKeys("g")})
	}
}

func TestAPartitionWithManyLocalEntriesIsDeletedInParts(t *testing.T) {
	r := startOrdered(t, cluster.Options{Nodes: 1, Ranges: 1})
	r.index("t", &hengev1.Index{Name: "local", Kind: localIndex, SortKey: indexKeys("g text", "values:l list<number>")})
	// Each row has 1.8 MB of entries.
	for c := range 20 {
		r.put(quorum, with(grouped(1, c, strings.Repeat("a", 1800)), "l", longestList()))
	}
	// On a slow machine the delete runs out of time between its parts, and says to repeat it.
	var err error
	for range 20 {
		_, err = r.Delete(t.Context(), &hengev1.DeleteRequest{Table: "t", Key: columns{"p": number(1)}, Scope: hengev1.Scope_SCOPE_PARTITION})
		if failure, _ := fault.FromStatus(err); err == nil || !fault.Is(failure, fault.OutcomeUnknown, fault.Timeout) {
			break
		}
	}
	require.NoError(t, err)
	require.Empty(t, r.scan(&hengev1.ScanRequest{Table: "t"}))
	require.Empty(t, r.scan(&hengev1.ScanRequest{Table: "t", Index: "local"}))
}

func longestList() *hengev1.Value {
	elements := make([]*hengev1.Value, limits.IndexEntries)
	for i := range elements {
		elements[i] = number(i)
	}
	return client.List(elements...)
}
