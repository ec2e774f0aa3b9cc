package workloads

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/test/chaos/history"
)

// lifetime is far longer than a run, and shorter than most jumps of a clock.
const lifetime = 2 * time.Hour

// expiry writes rows with a TTL, each once.
type expiry struct {
	table
	rows atomic.Int64
}

func newExpiry(trustedTime bool) Workload {
	e := &expiry{table: table{name: "expiry"}}
	return Workload{
		Name: e.name, Family: Ordered, Tables: []*hengev1.Table{e.definition()},
		Clients: clients(2, e.step),
		Settle:  e.settle,
		Check: func(ops []history.Op) error {
			return history.EachKey(ops, func(ops []history.Op) error { return checkExpiry(ops, trustedTime) })
		},
	}
}

func (e *expiry) step(w *Worker) {
	if rows := e.rows.Load(); rows > 0 && w.Random.IntN(12) > 0 {
		w.do(history.Op{Kind: kindGet, Key: strconv.FormatInt(1+w.Random.Int64N(rows), 10)}, e.get(w))
	} else {
		w.do(e.newRow(), e.put(w))
	}
}

func (e *expiry) newRow() history.Op {
	return history.Op{Kind: kindPut, Key: strconv.FormatInt(e.rows.Add(1), 10), Value: 1}
}

func (e *expiry) put(w *Worker) call {
	return func(ctx context.Context, op *history.Op) error {
		options := &hengev1.WriteOptions{TtlSeconds: new(uint32(lifetime / time.Second))}
		_, err := w.Client.Put(ctx, &hengev1.PutRequest{Table: e.name, Row: rowOf(op.Key, op.Value), Options: options})
		return err
	}
}

func (e *expiry) settle(w *Worker) error {
	if _, err := w.insist(e.newRow, e.put(w)); err != nil {
		return err
	}
	for row := range e.rows.Load() {
		if err := w.must(history.Op{Kind: kindGet, Key: strconv.FormatInt(row+1, 10)}, e.get(w)); err != nil {
			return err
		}
	}
	return nil
}

// checkExpiry checks the history of one row.
func checkExpiry(ops []history.Op, trustedTime bool) error {
	written := slices.ContainsFunc(ops, func(op history.Op) bool { return op.Kind == kindPut && op.MayHaveHappened() })
	present := func(op history.Op) bool { return op.Value != 0 || op.Result != 0 }
	for _, read := range history.Only(ops, kindGet) {
		switch {
		case read.Outcome != history.Acknowledged:
		case present(read) && !written:
			return fmt.Errorf("%v saw a row whose put failed", read)
		case present(read), !slices.ContainsFunc(ops, func(op history.Op) bool { return present(op) && op.Precedes(read) }):
		case trustedTime:
			return fmt.Errorf("%v missed a row with hours to live, and at most one node's clock was wrong", read)
		default:
			if i := slices.IndexFunc(ops, func(op history.Op) bool { return op.Result != 0 && read.Precedes(op) }); i >= 0 {
				return fmt.Errorf("%v saw a row that %v had found expired", ops[i], read)
			}
		}
	}
	return nil
}
