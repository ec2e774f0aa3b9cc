package usage

import (
	"context"
	"sync/atomic"
	"time"

	"go.opentelemetry.io/otel/metric"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/balancer"
	"github.com/hengedb/henge/pkg/environment"
	"github.com/hengedb/henge/pkg/link"
)

// reportEntries bounds a report, which the ledger takes in one transaction.
const reportEntries = 200

// outbox turns a backlog into numbered reports, one at a time.
type outbox struct {
	env     environment.Env
	meters  *balancer.Balancer
	backlog backlog

	run      []byte
	sequence int64
	// unacknowledged may have been counted, so it is never changed or merged with anything.
	unacknowledged *clusterv1.UsageReport

	waiting                    atomic.Int64
	delivered, failures, folds metric.Int64Counter
}

func newOutbox(env environment.Env, meters *balancer.Balancer, run []byte) *outbox {
	o := &outbox{
		env: env, meters: meters, run: run,
		delivered: env.Counter("henge.gateway.usage_reports", "Reports of usage that the ledger has acknowledged."),
		failures:  env.Counter("henge.gateway.usage_failures", "Tries at delivering a report of usage that failed."),
		folds:     env.Counter("henge.gateway.usage_folds", "Times that undelivered usage was merged into longer periods, to save memory."),
	}
	env.Gauge("henge.gateway.usage_backlog", "Entries of usage that the ledger has yet to acknowledge.", o.waiting.Load)
	return o
}

func (o *outbox) size() int { return len(o.backlog.entries) + len(o.unacknowledged.GetEntries()) }

// drain delivers everything, and stops at the first report that is not acknowledged in time.
func (o *outbox) drain(ctx context.Context, patience time.Duration) error {
	for {
		if o.waiting.Store(int64(o.size())); o.size() == 0 {
			return nil
		}
		if o.unacknowledged == nil {
			o.sequence++
			o.unacknowledged = &clusterv1.UsageReport{Run: o.run, Sequence: o.sequence, Entries: o.backlog.take(reportEntries)}
		}
		if err := o.send(ctx, patience); err != nil {
			if o.failures.Add(ctx, 1); o.backlog.fold(o.env.Now().Unix()) {
				o.folds.Add(ctx, 1)
			}
			return err
		}
		o.unacknowledged = nil
		o.delivered.Add(ctx, 1)
	}
}

func (o *outbox) send(ctx context.Context, patience time.Duration) (err error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if o.meters.Up() { // An outage would otherwise be a trace every second.
		var span environment.Span
		ctx, span = o.env.StartTrace(ctx, "usage.report")
		span.Count("entries", len(o.unacknowledged.Entries))
		defer func() { span.End(err) }()
	}
	_, err = o.meters.Call(ctx, link.Quick, balancer.Idempotent, &clusterv1.Request{Kind: &clusterv1.Request_UsageReport{UsageReport: o.unacknowledged}})
	return err
}
