package workloads

import (
	"context"
	"fmt"
	"strconv"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
	"github.com/hengedb/henge/test/chaos/history"
)

const shifts = 5

// The operations of a rota. Their Key is a shift, and their Value one of its two doctors.
const (
	// kindToggle brings back whoever is away, or else sends its doctor away. Its Result is how many
	// it found away.
	kindToggle = "toggle"
	// kindGoAway sends its doctor away, in one shot, if the other is not.
	kindGoAway = "go-away"
)

// doctors has a row for each doctor of each shift, whose value is 1 while that doctor is away.
var doctors = table{name: "doctors"}

// newOnCall looks for write skew: two doctors who each see the other on call, and both go away.
func newOnCall() Workload {
	return Workload{
		Name: "on_call", Family: Transactions, Tables: []*hengev1.Table{doctors.definition()},
		Clients: clients(4, func(w *Worker) {
			w.do(anyDoctor(w, pick(w, []string{kindToggle, kindToggle, kindGoAway})), changeRota(w))
		}),
		Settle: func(w *Worker) error { return toggleAll(w, changeRota(w)) },
		Check:  checkRota,
	}
}

func anyDoctor(w *Worker, kind string) history.Op {
	return history.Op{Kind: kind, Key: strconv.Itoa(w.Random.IntN(shifts)), Value: w.Random.Int64N(2)}
}

func doctorKey(shift string, doctor int64) string { return fmt.Sprintf("%s/%d", shift, doctor) }

func changeRota(w *Worker) call {
	setAway := func(key string, away int64) *hengev1.UpdateRequest {
		return doctors.updateRequest(key, client.Assign("value", client.Bigint(away)))
	}
	return func(ctx context.Context, op *history.Op) error {
		own, other := doctorKey(op.Key, op.Value), doctorKey(op.Key, 1-op.Value)
		if op.Kind == kindGoAway {
			onCall := &hengev1.Check{Table: doctors.name, Key: keyOf(other), Condition: client.Not(client.Equal("value", client.Bigint(1)))}
			return w.Client.TransactWrite(ctx, &hengev1.TransactWriteRequest{Items: []*hengev1.TransactItem{client.CheckItem(onCall), client.UpdateItem(setAway(own, 1))}})
		}
		return w.Client.Transact(ctx, func(tx *client.Transaction) error {
			op.Result = 0
			change := setAway(own, 1)
			for _, key := range []string{own, other} {
				row, err := tx.Get(doctors.getRequest(key))
				if err != nil {
					return err
				}
				if valueOf(row) == 1 {
					op.Result++
					change = setAway(key, 0)
				}
			}
			return tx.Update(change)
		})
	}
}

// toggleAll sends every doctor away and brings them back, or the reverse.
func toggleAll(w *Worker, toggle call) error {
	for shift := range shifts {
		for _, doctor := range []int64{0, 0, 1, 1} {
			if err := w.must(history.Op{Kind: kindToggle, Key: strconv.Itoa(shift), Value: doctor}, toggle); err != nil {
				return err
			}
		}
	}
	return nil
}

func checkRota(ops []history.Op) error {
	for _, op := range ops {
		if op.Outcome == history.Acknowledged && op.Result > 1 {
			return fmt.Errorf("write skew: %v found %d doctors away at once", op, op.Result)
		}
	}
	return nil
}
