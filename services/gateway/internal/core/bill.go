package core

import (
	"cmp"
	"sync"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/capacity"
)

// Anonymous is the principal of a caller who has not logged in.
const Anonymous = "anonymous"

// Bill gathers what one call consumes. The zero Bill is an anonymous caller's. It is safe for concurrent use.
type Bill struct {
	// Principal is whom the ledger charges.
	Principal string

	mu       sync.Mutex
	consumed []*hengev1.Consumed
	// explanation is set if the call is only to be explained: nothing is then written, throttled or charged.
	explanation *hengev1.ExplainResponse
}

func (b *Bill) principal() string { return cmp.Or(b.Principal, Anonymous) }

// Take returns what has been consumed since it was last called, by table and index.
func (b *Bill) Take() []*hengev1.Consumed {
	b.mu.Lock()
	defer b.mu.Unlock()
	consumed := b.consumed
	b.consumed = nil
	return consumed
}

func (b *Bill) add(t *table, cost capacity.Cost) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.consumed = addConsumed(b.consumed, t, cost)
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
