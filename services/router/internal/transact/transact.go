// Package transact takes a transaction to the leaders of its ranges.
//
// Within one range it is one log entry. Over several, every range but one prepares: it locks its
// keys, evaluates its steps and keeps their writes. Then the last, the anchor, evaluates its own
// steps and commits them together with the decision. The anchor tells the others, and a range whose
// locks linger asks the anchor, so nothing depends on the router once the prepares are sent.
package transact

import (
	"bytes"
	"context"
	"io"
	"slices"
	"time"

	"go.opentelemetry.io/otel/metric"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/environment"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/leaders"
	"github.com/hengedb/henge/pkg/link"
)

const (
	attemptIDBytes       = 16
	firstPause, maxPause = time.Millisecond, 64 * time.Millisecond
	// lastAttempt leaves time to tell the caller of a conflict, which a deadline would make unknown.
	lastAttempt = 2 * maxPause
)

var errConflict = fault.New(fault.Conflict, "other transactions kept these rows locked, and nothing was changed; try again")

// Coordinator is safe for concurrent use.
type Coordinator struct {
	env     environment.Env
	cache   *catalog.Cache
	leaders *leaders.Caller

	transactions, attempts metric.Int64Counter
}

// New returns a coordinator.
func New(env environment.Env, cache *catalog.Cache, caller *leaders.Caller) *Coordinator {
	return &Coordinator{
		env: env, cache: cache, leaders: caller,
		transactions: env.Counter("henge.router.transactions", "Transactions, and single writes, sent to leaders."),
		attempts:     env.Counter("henge.router.commit_attempts", "Tries at committing a transaction over several ranges."),
	}
}

// Run returns the transaction's outcome. It tries again for as long as it gives way to others.
func (c *Coordinator) Run(ctx context.Context, transaction *clusterv1.Transaction) (outcome *clusterv1.Outcome, err error) {
	ctx, span := c.env.StartSpan(ctx, "router.transaction")
	defer func() { span.End(err) }()
	c.transactions.Add(ctx, 1)
	anchor, parts, err := c.split(transaction)
	if err != nil {
		return nil, err
	}
	span.Count("ranges", len(parts))
	if len(parts) == 1 {
		return c.evaluate(ctx, anchor, &clusterv1.Evaluate{Transaction: transaction})
	}

	born := c.env.Now().UnixMicro()
	deadline, _ := ctx.Deadline()
	for pause := firstPause; ; pause = min(2*pause, maxPause) {
		attempt := &clusterv1.Attempt{Id: make([]byte, attemptIDBytes), Born: born, Anchor: anchor}
		if _, err := io.ReadFull(c.env.Random, attempt.Id); err != nil {
			return nil, err
		}
		c.attempts.Add(ctx, 1)
		if outcome, err := c.commit(ctx, attempt, parts); err != nil || !outcome.Abandoned {
			return outcome, err
		}
		if time.Until(deadline) < lastAttempt {
			return nil, errConflict
		}
		// The id is random, so the jitter takes its randomness from there.
		time.Sleep(pause * time.Duration(attempt.Id[0]) / 0xff)
	}
}

// split divides the steps by range, in their order, with the anchor's part first. The anchor is the
// greatest key, so every try of a request finds its id in the same place.
func (c *Coordinator) split(transaction *clusterv1.Transaction) (anchor []byte, parts []*clusterv1.Transaction, err error) {
	snapshot := c.cache.Current()
	last := slices.MaxFunc(transaction.Steps, func(a, b *clusterv1.Step) int { return bytes.Compare(a.Span.Start, b.Span.Start) })
	_, anchorRange := snapshot.RangeOf(last.Span.Start)
	ranges := []*clusterv1.Range{anchorRange}
	steps := [][]*clusterv1.Step{nil}
	for _, step := range transaction.Steps {
		site, err := snapshot.Locate(step.Target, step.Span.Start)
		if err != nil {
			return nil, nil, err
		}
		i := slices.Index(ranges, site.Range)
		if i < 0 {
			i, ranges, steps = len(ranges), append(ranges, site.Range), append(steps, nil)
		}
		steps[i] = append(steps[i], step)
	}
	for _, part := range steps {
		parts = append(parts, &clusterv1.Transaction{Steps: part, RequestId: transaction.RequestId, Fingerprint: transaction.Fingerprint})
	}
	return last.Span.Start, parts, nil
}

func (c *Coordinator) evaluate(ctx context.Context, key []byte, evaluate *clusterv1.Evaluate) (*clusterv1.Outcome, error) {
	response, err := c.leaders.Call(ctx, link.Quick, &clusterv1.Lead{Key: key, Kind: &clusterv1.Lead_Evaluate{Evaluate: evaluate}})
	return response.GetOutcome(), err
}
