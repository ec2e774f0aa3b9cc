package workloads

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/test/chaos/history"
)

const (
	// kindLookup has the rows that an index has under the label in Value.
	kindLookup = "lookup"

	labelRows, labelCount = 12, 3
	// lateLabels is how many writes are made before the second index is added.
	lateLabels = 60
)

// labels writes a tunable table and queries its indexes, at QUORUM. A client has rows and labels of its own, and
// its timestamps rise. A row's value is its timestamp, and its label follows from that.
type labels struct {
	writes atomic.Int64
	late   atomic.Bool
	owners sync.Map
}

func newLabels() Workload {
	l := &labels{}
	definition := table{"labels", true}.definition()
	definition.Columns = append(definition.Columns, &hengev1.Column{Name: "label", Type: "text"}, &hengev1.Column{Name: "labels", Type: "set<text>"})
	definition.Indexes = []*hengev1.Index{{Name: "by_label", PartitionKey: []*hengev1.IndexKey{{Column: "label"}}}}
	return Workload{
		Name: definition.Name, Family: Tunable, Tables: []*hengev1.Table{definition},
		Clients: clients(3, l.step),
		Settle:  l.settle,
		Check: func(ops []history.Op) error {
			return history.EachKey(history.Only(ops, kindWrite, kindLookup), checkLabels)
		},
	}
}

func labelOf(owner string, value int64) *hengev1.Value {
	return client.Text(fmt.Sprint(owner, "/", value%labelCount))
}

func (l *labels) step(w *Worker) {
	owner := strconv.Itoa(w.ID)
	switch l.owners.Store(owner, true); {
	case !l.late.Load() && l.writes.Load() > lateLabels && w.Random.IntN(10) == 0:
		w.do(history.Op{Kind: "index"}, l.addIndex(w))
	case w.Random.IntN(3) == 0:
		w.do(history.Op{Kind: kindLookup, Key: owner, Value: w.Random.Int64N(labelCount)}, l.lookup(w, l.late.Load() && w.Random.IntN(2) == 0))
	default:
		l.write(w, owner)
	}
}

func (l *labels) write(w *Worker, owner string) {
	l.writes.Add(1)
	timestamp, name := time.Now().UnixMicro(), fmt.Sprint(owner, "-", w.Random.IntN(labelRows))
	op, options := history.Op{Kind: kindWrite, Key: owner, Value: timestamp}, &hengev1.WriteOptions{Timestamp: &timestamp}
	if w.Random.IntN(5) == 0 {
		op.Value = 0
	}
	op.Rows = map[string]int64{name: op.Value}
	w.do(op, func(ctx context.Context, _ *history.Op) (err error) {
		if op.Value == 0 {
			_, err = w.Client.Delete(ctx, &hengev1.DeleteRequest{Table: "labels", Key: keyOf(name), Consistency: quorum, Options: options})
		} else {
			row, label := rowOf(name, op.Value), labelOf(owner, op.Value)
			row["label"], row["labels"] = label, client.Set(label, client.Text("any"))
			_, err = w.Client.Put(ctx, &hengev1.PutRequest{Table: "labels", Row: row, Consistency: quorum, Options: options})
		}
		if fault.Is(err, fault.ClockSkew) {
			return fault.New(fault.Unavailable, "%v", err) // Plain writes may depend on the gateway's clock.
		}
		return err
	})
}

func (l *labels) addIndex(w *Worker) call {
	return func(ctx context.Context, _ *history.Op) error {
		index := &hengev1.Index{Name: "late", PartitionKey: []*hengev1.IndexKey{{Column: "labels", Part: hengev1.Part_PART_VALUES}}}
		_, err := w.Client.Schema().CreateIndex(ctx, &hengev1.CreateIndexRequest{Table: "labels", Index: index})
		if err != nil && !fault.Is(err, fault.AlreadyExists) {
			return err
		}
		l.late.Store(true)
		return nil
	}
}

func (l *labels) lookup(w *Worker, late bool) call {
	return func(ctx context.Context, op *history.Op) error {
		label := labelOf(op.Key, op.Value)
		query := &hengev1.QueryRequest{Table: "labels", Index: "by_label", Key: client.Columns{"label": label}, Consistency: quorum, PageSize: w.Random.Uint32N(4)}
		if late {
			query.Index, query.Key = "late", client.Columns{"values(labels)": label}
		}
		op.Rows = map[string]int64{}
		for row, err := range w.Client.Query(ctx, query) {
			// A router that has yet to hear of the late index knows none.
			if late && fault.Is(err, fault.IndexBuilding, fault.IndexNotFound) {
				return fault.New(fault.Unavailable, "%v", err)
			} else if err != nil {
				return err
			}
			name := row.Columns["key"].GetText()
			if _, repeated := op.Rows[name]; repeated {
				return fault.New(fault.Internal, "row %s was returned twice", name)
			}
			op.Rows[name] = valueOf(row)
		}
		return nil
	}
}

func (l *labels) settle(w *Worker) error {
	if err := w.must(history.Op{Kind: "index"}, l.addIndex(w)); err != nil {
		return err
	}
	for owner := range l.owners.Range {
		for i := range int64(2 * labelCount) {
			if err := w.must(history.Op{Kind: kindLookup, Key: owner.(string), Value: i % labelCount}, l.lookup(w, i >= labelCount)); err != nil {
				return err
			}
		}
	}
	return nil
}

// checkLabels checks one client's rows. As in checkGraves, each may have one of several values. A lookup finds
// only such a value with its label, and may miss a row only if one of them has another, or is 0 for deleted.
func checkLabels(ops []history.Op) error {
	possible := map[string][]int64{}
	for _, op := range ops {
		for row, value := range op.Rows {
			if possible[row] == nil {
				possible[row] = []int64{0}
			}
			switch seen := slices.Index(possible[row], value); {
			case op.Kind == kindWrite && op.Outcome == history.Unknown:
				possible[row] = append(possible[row], value)
			case op.Outcome != history.Acknowledged:
			case op.Kind == kindWrite:
				possible[row] = []int64{value}
			case seen < 0 || value == 0 || value%labelCount != op.Value:
				return fmt.Errorf("%v found %d in row %s under label %d; it can only hold one of %v", op, value, row, op.Value, possible[row])
			default:
				possible[row] = possible[row][seen:]
			}
		}
		if op.Kind != kindLookup || op.Outcome != history.Acknowledged {
			continue
		}
		for row, values := range possible {
			if _, found := op.Rows[row]; !found && !slices.ContainsFunc(values, func(v int64) bool { return v == 0 || v%labelCount != op.Value }) {
				return fmt.Errorf("%v missed row %s under label %d, though it holds one of %v", op, row, op.Value, values)
			}
		}
	}
	return nil
}
