package usage

import (
	"context"
	"sync/atomic"

	"go.opentelemetry.io/otel/metric"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/balancer"
	"github.com/hengedb/henge/pkg/environment"
	"github.com/hengedb/henge/pkg/limits"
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
	// unacknowledged may have been counted, so they are never changed or merged with anything. Only leaveAll makes more than one.
	unacknowledged []*clusterv1.UsageReport
	// left is the number of the last report that leaveAll has placed.
	left int64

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

func (o *outbox) size() int {
	size := len(o.backlog.entries)
	for _, report := range o.unacknowledged {
		size += len(report.Entries)
	}
	return size
}

func (o *outbox) makeReport() {
	o.sequence++
	o.unacknowledged = append(o.unacknowledged, &clusterv1.UsageReport{Run: o.run, Sequence: o.sequence, Entries: o.backlog.take(reportEntries)})
}

// drain delivers everything, and stops at the first report that is not acknowledged in time.
func (o *outbox) drain(ctx context.Context) error {
	for {
		if o.waiting.Store(int64(o.size())); o.size() == 0 {
			return nil
		}
		if len(o.unacknowledged) == 0 {
			o.makeReport()
		}
		if err := o.send(ctx, o.unacknowledged[0]); err != nil {
			if o.failures.Add(ctx, 1); o.backlog.fold(o.env.Now().Unix()) {
				o.folds.Add(ctx, 1)
			}
			return err
		}
		o.unacknowledged = o.unacknowledged[1:]
		o.delivered.Add(ctx, 1)
	}
}

// leaveAll passes on everything, in order. It keeps what it has passed on for a later drain,
// since the ledger would take a report for a copy once it had counted a later one.
func (o *outbox) leaveAll(ctx context.Context, leave func(context.Context, *clusterv1.UsageReport) error) error {
	for len(o.backlog.entries) > 0 {
		o.makeReport()
	}
	for _, report := range o.unacknowledged {
		if report.Sequence > o.left {
			if err := leave(ctx, report); err != nil {
				return err
			}
			o.left = report.Sequence
		}
	}
	return nil
}

func (o *outbox) send(ctx context.Context, report *clusterv1.UsageReport) (err error) {
	ctx, cancel := context.WithTimeout(ctx, limits.RequestTime)
	defer cancel()
	if o.meters.Up() { // An outage would otherwise be a trace every second.
		var span environment.Span
		ctx, span = o.env.StartTrace(ctx, "usage.report")
		span.Count("entries", len(report.Entries))
		defer func() { span.End(err) }()
	}
	_, err = o.meters.Call(ctx, link.Quick, balancer.Idempotent, &clusterv1.Request{Kind: &clusterv1.Request_UsageReport{UsageReport: report}})
	return err
}
