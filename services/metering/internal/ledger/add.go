package ledger

import (
	"context"
	"io"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/balancer"
	"github.com/hengedb/henge/pkg/edit"
	"github.com/hengedb/henge/pkg/expr"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/link"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/pkg/value"
)

const requestIDBytes = 16

// Add counts a report, unless it has been counted. It succeeds only if the ledger has it.
func (l *Ledger) Add(ctx context.Context, report *clusterv1.UsageReport) (err error) {
	ctx, span := l.env.StartSpan(ctx, "ledger.add")
	defer func() { span.End(err) }()
	t, err := l.findOrCreate(ctx)
	if err != nil {
		return err
	}
	// Each try has an id of its own, so that it is judged by the sequence number as that is now, and never
	// by the stored outcome of another. The fingerprint then has nothing to tell apart, but must not be 0.
	transaction := &clusterv1.Transaction{RequestId: make([]byte, requestIDBytes), Fingerprint: 1}
	if _, err := io.ReadFull(l.env.Random, transaction.RequestId); err != nil {
		return err
	}
	for i, c := range append([]change{t.advance(report)}, t.additions(report)...) {
		plan, err := edit.New(c.table, c.edit)
		if err != nil {
			return err
		}
		transaction.Steps = append(transaction.Steps, &clusterv1.Step{Target: targetOf(c.table), Span: plan.Span, Position: uint32(i), Kind: &clusterv1.Step_Edit{Edit: c.edit}})
	}
	span.Count("rows", len(transaction.Steps))

	response, err := l.routers.Call(ctx, link.Quick, balancer.Idempotent, &clusterv1.Request{Kind: &clusterv1.Request_Transaction{Transaction: transaction}})
	if err != nil {
		return err
	}
	for _, result := range response.Outcome.Results {
		if result.Position == 0 && result.Error.GetReason() == fault.ConditionFailed {
			l.repeated.Add(ctx, 1)
			return nil
		}
		if result.Error != nil {
			err = fault.FromProto(result.Error)
		}
	}
	if err == nil {
		l.counted.Add(ctx, 1)
	}
	return err
}

// change is an edit of one row.
type change struct {
	table *schema.Table
	edit  *clusterv1.Edit
}

func changeOf(table *schema.Table, operation clusterv1.Operation, row schema.Row) change {
	return change{table, &clusterv1.Edit{Operation: operation, Row: edit.Fields(row)}}
}

func literal(n int64) *clusterv1.Expression { return expr.Literal(bigint(n)) }

// advance notes a report as its run's last. Its condition fails if that one, or a later, already is.
func (t tables) advance(report *clusterv1.UsageReport) change {
	c := changeOf(t.reports, clusterv1.Operation_OPERATION_PUT, schema.Row{{Name: "run", Value: value.NewBlob(report.Run)}, {Name: "sequence", Value: bigint(report.Sequence)}})
	last := expr.Apply(clusterv1.Op_OP_IF_ABSENT, expr.Column("sequence"), literal(0))
	c.edit.Condition = expr.Apply(clusterv1.Op_OP_LESS, last, literal(report.Sequence))
	return c
}

// additions add each entry to its minute, its hour and its day, so that nothing is left to roll up.
func (t tables) additions(report *clusterv1.UsageReport) (changes []change) {
	buckets := map[int64]bool{}
	for r := days; r != nil; r = r.finer {
		rows := map[rowKey]sums{}
		for _, e := range report.Entries {
			key := rowKey{accountOf(e.Account), floor(max(e.Minute, 0), r.length)}
			rows[key] = rows[key].plus(sums{e.ReadHalves, e.WriteHalves, e.Requests, e.Throttled})
			buckets[floor(key.start, days.bucket)] = true
		}
		for key, more := range rows {
			c := changeOf(t.usage, clusterv1.Operation_OPERATION_UPDATE, append(bucketKey(r, floor(key.start, r.bucket), key.account[:]...), schema.Field{Name: "start", Value: timestamp(key.start)}))
			// Adding 0 too gives all of a row's cells the same expiry.
			for i, column := range sumColumns {
				c.edit.Changes = append(c.edit.Changes, &clusterv1.Change{Column: column, Action: hengev1.Action_ACTION_ADD, Operand: literal(more[i])})
			}
			c.edit.TtlSeconds = new(r.ttl())
			changes = append(changes, c)
		}
	}
	for bucket := range buckets {
		changes = append(changes, changeOf(t.buckets, clusterv1.Operation_OPERATION_PUT, bucketKey(days, bucket)))
	}
	return changes
}

// rowKey names a row of some resolution.
type rowKey struct {
	account account
	start   int64
}
