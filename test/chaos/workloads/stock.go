package workloads

import (
	"context"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/test/chaos/history"
)

const (
	stockShelves, stockSlots, stockColours, stockSizes = 12, 4, 5, 10
	// lateAfter is how many writes are made before a view is added, and leastLate the sizes that it has.
	lateAfter, leastLate = 150, 5

	// kindStock is any write to the shared rows. kindPaint changes the index keys of a client's own row, and
	// kindFind looks that up in an index.
	kindStock, kindPaint, kindFind, kindTail = "stock", "paint", "find", "tail"
)

// stock writes, in every way that there is, to a table with indexes of each kind and a stream.
type stock struct {
	writes atomic.Int64
	// follower reads the stream all through the faults.
	follower replay
}

func newStock() Workload {
	s := &stock{}
	key := func(column string) []*hengev1.IndexKey { return []*hengev1.IndexKey{{Column: column}} }
	definition := &hengev1.Table{
		Name: "stock", PartitionKey: []string{"shelf"}, ClusteringKey: []*hengev1.ClusteringColumn{{Name: "slot"}},
		Columns: []*hengev1.Column{
			{Name: "shelf", Type: "text"}, {Name: "slot", Type: "bigint"}, {Name: "colour", Type: "bigint"}, {Name: "size", Type: "bigint"},
			{Name: "tags", Type: "set<bigint>"}, {Name: "value", Type: "bigint"}, {Name: "until", Type: "bigint"},
		},
		Indexes: []*hengev1.Index{
			{Name: "by_colour", PartitionKey: key("colour"), SortKey: key("size")},
			{Name: "by_size", Kind: hengev1.IndexKind_INDEX_KIND_LOCAL, SortKey: key("size"), Projection: hengev1.Projection_PROJECTION_KEYS_ONLY},
			{Name: "by_tag", PartitionKey: []*hengev1.IndexKey{{Column: "tags", Part: hengev1.Part_PART_VALUES}}, Columns: []string{"value"}},
		},
		// Clocks jump by hours.
		Stream: &hengev1.Stream{RetentionSeconds: 30 * 24 * 60 * 60}, Expiry: &hengev1.Expiry{Column: "until"},
	}
	return Workload{
		Name: definition.Name, Family: Derived, Tables: []*hengev1.Table{definition},
		Clients: slices.Concat(clients(4, s.write), clients(2, s.paintAndFind), clients(1, s.follow)),
		Settle:  s.settle,
		Check: func(ops []history.Op) error {
			return history.EachKey(history.Only(ops, kindPaint, kindFind), checkFinds)
		},
	}
}

func draw(w *Worker, below int64) *hengev1.Value { return client.Bigint(w.Random.Int64N(below)) }

func shelfOf(w *Worker) client.Columns {
	return client.Columns{"shelf": client.Text(strconv.Itoa(w.Random.IntN(stockShelves)))}
}

func slotOf(w *Worker) client.Columns {
	key := shelfOf(w)
	key["slot"] = draw(w, stockSlots)
	return key
}

func (s *stock) put(w *Worker) *hengev1.PutRequest {
	put := &hengev1.PutRequest{Table: "stock", Row: slotOf(w)}
	put.Row["value"] = client.Bigint(s.writes.Add(1))
	for name, v := range map[string]*hengev1.Value{"colour": draw(w, stockColours), "size": draw(w, stockSizes), "tags": client.Set(draw(w, 6), draw(w, 6))} {
		if w.Random.IntN(5) > 0 {
			put.Row[name] = v
		}
	}
	switch w.Random.IntN(8) {
	case 0:
		put.Options = &hengev1.WriteOptions{TtlSeconds: new(uint32(1))}
	case 1:
		put.Row["until"] = client.Bigint(time.Now().Unix() + 1)
	}
	return put
}

func (s *stock) update(w *Worker) *hengev1.UpdateRequest {
	change := pick(w, []*hengev1.Change{
		client.Assign("colour", draw(w, stockColours)), client.Assign("size", draw(w, stockSizes)), client.Remove("colour"),
		client.Add("tags", client.Set(draw(w, 6))), client.Discard("tags", client.Set(draw(w, 6))),
	})
	update := &hengev1.UpdateRequest{Table: "stock", Key: slotOf(w), Changes: []*hengev1.Change{change, client.Assign("value", client.Bigint(s.writes.Add(1)))}}
	if w.Random.IntN(8) == 0 {
		update.Options = &hengev1.WriteOptions{TtlSeconds: new(uint32(1))}
	}
	return update
}

func (s *stock) write(w *Worker) {
	w.do(history.Op{Kind: kindStock}, func(ctx context.Context, _ *history.Op) (err error) {
		switch choice := w.Random.IntN(20); {
		case choice == 0 && s.writes.Load() > lateAfter:
			return addLateView(ctx, w)
		case choice == 1:
			_, err = w.Client.Delete(ctx, &hengev1.DeleteRequest{Table: "stock", Key: shelfOf(w), Scope: hengev1.Scope_SCOPE_PARTITION})
		case choice < 4:
			_, err = w.Client.Delete(ctx, &hengev1.DeleteRequest{Table: "stock", Key: slotOf(w)})
		case choice < 8:
			put, update := s.put(w), s.update(w)
			update.Key["slot"] = client.Bigint((put.Row["slot"].GetBigint() + 1) % stockSlots)
			err = w.Client.TransactWrite(ctx, &hengev1.TransactWriteRequest{Items: []*hengev1.TransactItem{client.PutItem(put), client.UpdateItem(update)}})
		case choice < 14:
			_, err = w.Client.Update(ctx, s.update(w))
		default:
			_, err = w.Client.Put(ctx, s.put(w))
		}
		return err
	})
}

func addLateView(ctx context.Context, w *Worker) error {
	_, err := w.Client.Schema().CreateIndex(ctx, &hengev1.CreateIndexRequest{Table: "stock", Index: &hengev1.Index{
		Name: "large", Kind: hengev1.IndexKind_INDEX_KIND_VIEW, PartitionKey: []*hengev1.IndexKey{{Column: "size"}}, Where: client.AtLeast("size", client.Bigint(leastLate)),
	}})
	if fault.Is(err, fault.AlreadyExists) {
		return nil
	}
	return err
}
