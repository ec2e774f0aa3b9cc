package client

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/hengedb/henge/pkg/api/hengev1"
)

// Tally adds up the units that gateways report, for attempts that failed too. It is safe for concurrent use.
type Tally struct {
	outer *Tally

	mu    sync.Mutex
	units map[place]units
}

type (
	place    struct{ keyspace, table, index string }
	units    struct{ read, write float64 }
	tallyKey struct{}
)

// WithTally returns a context, and the tally of all calls made under it. They count toward any tally of
// ctx as well.
func WithTally(ctx context.Context) (context.Context, *Tally) {
	t := &Tally{outer: tallyOf(ctx), units: map[place]units{}}
	return context.WithValue(ctx, tallyKey{}, t), t
}

// Total returns the units consumed so far.
func (t *Tally) Total() (read, write float64) {
	for _, consumed := range t.Consumed() {
		read, write = read+consumed.GetReadUnits(), write+consumed.GetWriteUnits()
	}
	return read, write
}

// Consumed returns them by keyspace, table and index, in that order.
func (t *Tally) Consumed() []*hengev1.Consumed {
	t.mu.Lock()
	defer t.mu.Unlock()
	all := make([]*hengev1.Consumed, 0, len(t.units))
	for p, u := range t.units {
		all = append(all, &hengev1.Consumed{Keyspace: p.keyspace, Table: p.table, Index: p.index, ReadUnits: u.read, WriteUnits: u.write})
	}
	slices.SortFunc(all, func(a, b *hengev1.Consumed) int {
		return cmp.Or(cmp.Compare(a.Keyspace, b.Keyspace), cmp.Compare(a.Table, b.Table), cmp.Compare(a.Index, b.Index))
	})
	return all
}

func tallyOf(ctx context.Context) *Tally {
	t, _ := ctx.Value(tallyKey{}).(*Tally)
	return t
}

// count adds to the tallies of ctx, if it has any.
func count(ctx context.Context, consumed []*hengev1.Consumed) {
	for t := tallyOf(ctx); t != nil; t = t.outer {
		t.mu.Lock()
		for _, c := range consumed {
			p := place{c.GetKeyspace(), c.GetTable(), c.GetIndex()}
			t.units[p] = units{t.units[p].read + c.GetReadUnits(), t.units[p].write + c.GetWriteUnits()}
		}
		t.mu.Unlock()
	}
}

func consumedBy(reply *hengev1.Reply) []*hengev1.Consumed {
	switch response := reply.GetResponse().(type) {
	case *hengev1.Reply_Put:
		return response.Put.GetConsumed()
	case *hengev1.Reply_Get:
		return response.Get.GetConsumed()
	case *hengev1.Reply_Update:
		return response.Update.GetConsumed()
	case *hengev1.Reply_Delete:
		return response.Delete.GetConsumed()
	case *hengev1.Reply_Query:
		return response.Query.GetConsumed()
	case *hengev1.Reply_TransactWrite:
		return response.TransactWrite.GetConsumed()
	case *hengev1.Reply_TransactGet:
		return response.TransactGet.GetConsumed()
	default:
		return nil
	}
}
