package workloads

import (
	"context"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
	"github.com/hengedb/henge/test/chaos/history"
)

// newLeave is the rota with phantoms. A doctor who goes away adds a row that did not exist, so the
// other's transaction conflicts only with the empty span that its query read.
func newLeave() Workload {
	return Workload{
		Name: "leave", Family: Transactions,
		Tables: []*hengev1.Table{{
			Name: "leave", Mode: hengev1.Mode_MODE_ORDERED,
			Columns:      []*hengev1.Column{{Name: "key", Type: "text"}, {Name: "slip", Type: "bigint"}},
			PartitionKey: []string{"key"}, ClusteringKey: []*hengev1.ClusteringColumn{{Name: "slip"}},
		}},
		Clients: clients(4, func(w *Worker) { w.do(anyDoctor(w, kindToggle), toggleLeave(w)) }),
		Settle:  func(w *Worker) error { return toggleAll(w, toggleLeave(w)) },
		Check:   checkRota,
	}
}

func toggleLeave(w *Worker) call {
	return func(ctx context.Context, op *history.Op) error {
		slip := client.Columns{"key": client.Text(doctorKey(op.Key, op.Value)), "slip": client.Bigint(w.Random.Int64())}
		return w.Client.Transact(ctx, func(tx *client.Transaction) error {
			var found []*hengev1.Row
			for doctor := range int64(2) {
				for row, err := range tx.Query(&hengev1.QueryRequest{Table: "leave", Key: keyOf(doctorKey(op.Key, doctor))}) {
					if err != nil {
						return err
					}
					found = append(found, row)
				}
			}
			if op.Result = int64(len(found)); op.Result == 0 {
				return tx.Put(&hengev1.PutRequest{Table: "leave", Row: slip})
			}
			return tx.Delete(&hengev1.DeleteRequest{Table: "leave", Key: found[0].Columns})
		})
	}
}
