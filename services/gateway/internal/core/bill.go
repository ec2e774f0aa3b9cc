package core

import (
	"sync"
	"sync/atomic"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/capacity"
)

// Bill gathers what one call consumes. It is safe for concurrent use.
type Bill struct {
	mu       sync.Mutex
	consumed []*hengev1.Consumed
	// principal is whom the ledger charges.
	principal string
	// veiled is set if the call touches rows that its caller may not wholly read. It then reports no cost.
	veiled atomic.Bool
	// explanation is set if the call is only to be explained: nothing is then written, throttled or charged.
	explanation *hengev1.ExplainResponse
	// span is nil unless the call is sampled.
	span *billSpan
}

// madeBy comes before anything is charged.
func (b *Bill) madeBy(principal string, readsWhole bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.principal == "" {
		b.principal = principal
	}
	if !readsWhole {
		b.veiled.Store(true)
	}
}

// Veiled reports whether the call's cost is kept from its caller.
func (b *Bill) Veiled() bool { return b.veiled.Load() }

// Take returns what has been consumed since it was last called, by table and index.
func (b *Bill) Take() []*hengev1.Consumed {
	b.mu.Lock()
	defer b.mu.Unlock()
	consumed := b.consumed
	if b.consumed = nil; b.veiled.Load() {
		return nil
	}
	return consumed
}

// Join adds what is on another bill of the same call.
func (b *Bill) Join(other *Bill) {
	consumed := other.Take()
	b.mu.Lock()
	defer b.mu.Unlock()
	b.consumed = append(b.consumed, consumed...)
}

func (b *Bill) add(t *table, cost capacity.Cost) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.consumed = addConsumed(b.consumed, t, cost); b.span != nil && !b.Veiled() {
		b.span.charge(cost)
	}
}

func addConsumed(all []*hengev1.Consumed, t *table, cost capacity.Cost) []*hengev1.Consumed {
	for _, entry := range all {
		if entry.Table == t.base.Definition.Name && entry.Index == t.indexName() && entry.Keyspace == t.Definition.Keyspace {
			entry.ReadUnits, entry.WriteUnits = entry.ReadUnits+cost.Read.Units(), entry.WriteUnits+cost.Write.Units()
			return all
		}
	}
	return append(all, consumedIn(t, cost))
}

func consumedIn(t *table, cost capacity.Cost) *hengev1.Consumed {
	return &hengev1.Consumed{Keyspace: t.Definition.Keyspace, Table: t.base.Definition.Name, Index: t.indexName(), ReadUnits: cost.Read.Units(), WriteUnits: cost.Write.Units()}
}
