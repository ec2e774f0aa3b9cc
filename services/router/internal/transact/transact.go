// Package transact takes a transaction to the leaders of its ranges.
//
// Within one range it is one log entry. Over several, every range but one prepares: it locks its
// keys, evaluates its steps and keeps their writes. Then the last, the anchor, evaluates its own
// steps and commits them together with the decision. The anchor tells the others, and a range whose
// locks linger asks the anchor, so nothing depends on the router once the prepares are sent.
package transact

import (
	"cmp"
	"context"
	"io"
	"slices"
	"time"

	"go.opentelemetry.io/otel/metric"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/environment"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/leaders"
	"github.com/hengedb/henge/pkg/link"
)

const attemptIDBytes = 16

// lastAttempt leaves time to tell the caller of a conflict, which a deadline would make unknown.
const lastAttempt = 100 * time.Millisecond

var errConflict = fault.New(fault.Conflict, "other transactions kept these rows locked, and this try changed nothing; try again")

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

// Run returns the transaction's outcome. Its first attempt prepares all ranges at once, and gives way
// if it meets a lock. Later ones go through the ranges in order, and wait their turn.
func (c *Coordinator) Run(ctx context.Context, transaction *clusterv1.Transaction) (outcome *clusterv1.Outcome, err error) {
	ctx, span := c.env.StartSpan(ctx, "router.transaction")
	defer func() { span.End(err) }()
	span.Count("steps", len(transaction.Steps))
	c.transactions.Add(ctx, 1)
	if steps := transaction.Steps; len(steps) == 1 {
		return c.evaluate(ctx, steps[0].Span.Start, &clusterv1.Evaluate{Transaction: transaction})
	}
	// If a range splits under it, it starts over. Its request id finds what an earlier try did.
	var unknown error
	for {
		anchor, parts, err := split(c.cache.Current(), transaction)
		if err == nil {
			outcome, err = c.run(ctx, span, transaction, anchor, parts)
		}
		if err == nil {
			return outcome, nil
		}
		if fault.Is(err, fault.OutcomeUnknown) {
			unknown = err
		}
		if !fault.Is(err, fault.StaleCatalog, fault.OutcomeUnknown, fault.Unavailable) || ctx.Err() != nil || !c.divided(parts) {
			return nil, cmp.Or(unknown, err)
		}
	}
}

// divided reports whether some part's steps are no longer in one range.
func (c *Coordinator) divided(parts []*clusterv1.Transaction) bool {
	return slices.ContainsFunc(parts, func(part *clusterv1.Transaction) bool {
		_, now, _ := split(c.cache.Current(), part)
		return len(now) > 1
	})
}

func (c *Coordinator) run(ctx context.Context, span environment.Span, transaction *clusterv1.Transaction, anchor []byte, parts []*clusterv1.Transaction) (*clusterv1.Outcome, error) {
	span.Count("ranges", len(parts))
	if len(parts) == 1 {
		return c.evaluate(ctx, anchor, &clusterv1.Evaluate{Transaction: transaction})
	}

	deadline, _ := ctx.Deadline()
	for first := true; first || time.Until(deadline) > lastAttempt; first = false {
		attempt := &clusterv1.Attempt{Id: make([]byte, attemptIDBytes), Anchor: anchor}
		if _, err := io.ReadFull(c.env.Random, attempt.Id); err != nil {
			return nil, err
		}
		c.attempts.Add(ctx, 1)
		if outcome, err := c.commit(ctx, attempt, parts, first && len(parts) > 2); err != nil || !outcome.Abandoned {
			return outcome, err
		}
	}
	return nil, errConflict
}

// split divides the steps by range, in the ring's order. The anchor is the last key in that order, so
// every try of a request finds its id in the same place.
func split(snapshot *catalog.Snapshot, transaction *clusterv1.Transaction) (anchor []byte, parts []*clusterv1.Transaction, err error) {
	var ranges []*clusterv1.Range
	for _, step := range transaction.Steps {
		site, err := snapshot.Locate(step.Target, step.Span.Start)
		if err != nil {
			return nil, nil, err
		}
		i := slices.Index(ranges, site.Range)
		if i < 0 {
			i, ranges = len(ranges), append(ranges, site.Range)
			parts = append(parts, &clusterv1.Transaction{RequestId: transaction.RequestId, Fingerprint: transaction.Fingerprint, Rehearsal: transaction.Rehearsal, Call: transaction.Call, ReadBytes: transaction.ReadBytes})
		}
		parts[i].Steps = append(parts[i].Steps, step)
	}
	slices.SortFunc(parts, func(a, b *clusterv1.Transaction) int { return inRingOrder(a.Steps[0], b.Steps[0]) })
	return slices.MaxFunc(transaction.Steps, inRingOrder).Span.Start, parts, nil
}

func inRingOrder(a, b *clusterv1.Step) int {
	_, tokenA, _ := keys.Locate(a.Span.Start)
	_, tokenB, _ := keys.Locate(b.Span.Start)
	return cmp.Or(cmp.Compare(keys.Keyspace(a.Span.Start), keys.Keyspace(b.Span.Start)), cmp.Compare(tokenA, tokenB))
}

func (c *Coordinator) evaluate(ctx context.Context, key []byte, evaluate *clusterv1.Evaluate) (*clusterv1.Outcome, error) {
	response, err := c.leaders.Call(ctx, link.Quick, &clusterv1.Lead{Key: key, Kind: &clusterv1.Lead_Evaluate{Evaluate: evaluate}})
	return response.GetOutcome(), err
}
