package workloads

import (
	"context"
	"encoding/binary"
	"fmt"
	"sync/atomic"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/test/chaos/history"
)

// pairs are registers of CQL's, each a partition whose two rows a conditional batch writes together.
type pairs struct {
	table
	keys   keyring
	values atomic.Int64
}

func newPairs(name string, tunable bool) Workload {
	p := &pairs{table: table{name, tunable}}
	definition := p.definition()
	definition.Columns = append(definition.Columns, &hengev1.Column{Name: "slot", Type: "int"})
	definition.ClusteringKey = []*hengev1.ClusteringColumn{{Name: "slot"}}
	return Workload{
		Name: name, Family: CQL, Tables: []*hengev1.Table{definition},
		Clients: append(clients(3, p.writeOne), p.readOne),
		Settle:  p.settle,
		Check:   func(ops []history.Op) error { return history.EachKey(ops, checkRegister) },
	}
}

func (p *pairs) readOne(w *Worker) {
	w.do(history.Op{Kind: p.readKind(w), Key: p.keys.next(w)}, p.read(w))
}

func (p *pairs) writeOne(w *Worker) {
	if write := w.do(p.nextWrite(w, p.keys.next(w)), p.write(w)); write.Outcome == history.Acknowledged && p.tunable {
		w.do(history.Op{Kind: kindPlainGet, Key: write.Key}, p.read(w))
	}
}

func (p *pairs) nextWrite(w *Worker, key string) history.Op {
	return history.Op{Kind: kindCompareAndSet, Key: key, Value: p.values.Add(1), Expected: w.do(history.Op{Kind: kindGet, Key: key}, p.read(w)).Result}
}

func (p *pairs) read(w *Worker) call {
	return func(ctx context.Context, op *history.Op) error {
		level, statement := "SERIAL", fmt.Sprintf("SELECT value FROM main.%s WHERE key = '%s'", p.name, op.Key)
		if op.Kind == kindPlainGet {
			level, statement = "QUORUM", statement+" AND slot = 0"
		}
		answer, err := w.cql(ctx, level, statement, fault.Unavailable)
		if err != nil || len(answer.Rows) == 0 {
			return err
		}
		op.Result = int64(binary.BigEndian.Uint64(answer.Rows[0][0]))
		if op.Kind == kindGet && (len(answer.Rows) != 2 || string(answer.Rows[0][0]) != string(answer.Rows[1][0])) {
			return fault.New(fault.Internal, "the read saw part of a batch: %s", answer)
		}
		return nil
	}
}

// write moves the second row about, so that the batch also has a range to delete.
func (p *pairs) write(w *Worker) call {
	return func(ctx context.Context, op *history.Op) error {
		expected := fmt.Sprint(op.Expected)
		if op.Expected == 0 {
			expected = "null"
		}
		answer, err := w.cql(ctx, "QUORUM", fmt.Sprintf(`BEGIN BATCH
			UPDATE main.%[1]s SET value = %[3]d WHERE key = '%[2]s' AND slot = 0 IF value = %[4]s
			DELETE FROM main.%[1]s WHERE key = '%[2]s' AND slot > 0
			UPDATE main.%[1]s SET value = %[3]d WHERE key = '%[2]s' AND slot = %[5]d
			APPLY BATCH`, p.name, op.Key, op.Value, expected, 1+op.Value%3), fault.OutcomeUnknown)
		if op.Result = op.Expected; err == nil && answer.Rows[0][0][0] == 0 {
			return fault.New(fault.ConditionFailed, "the batch was not applied")
		}
		return err
	}
}

func (p *pairs) settle(w *Worker) error {
	for _, key := range p.keys.all() {
		if err := w.must(history.Op{Kind: kindGet, Key: key}, p.read(w)); err != nil {
			return err
		}
		if _, err := w.insist(func() history.Op { return p.nextWrite(w, key) }, p.write(w)); err != nil {
			return err
		}
	}
	return nil
}
