package client

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"github.com/cenkalti/backoff/v7"

	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/lifecycle"
	"github.com/hengedb/henge/pkg/limits"
)

// patience is how long a client waits for things.
type patience struct {
	// budget counts from the start of a call, and outage from its first failure of that kind.
	budget, outage time.Duration
	// A gateway that has sent nothing for quiet is asked for a sign of life, and has probe to give it.
	quiet, probe time.Duration
}

var defaultPatience = patience{
	budget: 10 * time.Second,
	outage: 400 * time.Millisecond,
	quiet:  500 * time.Millisecond,
	probe:  2 * time.Second,
}

const (
	// attemptTime lets the gateway's own timeout, which explains more, arrive first.
	attemptTime = limits.RequestTime + time.Second
	// writeBudget ends a write's retries while a gateway still accepts its timestamp.
	writeBudget = limits.ClockSkew / 2
)

// effect is what an attempt may have done although it was not answered.
type effect int

const (
	// harmless is a read, or anything that never left.
	harmless effect = iota
	// meterRead is a read that needs a metering service, which a cluster may well be without.
	meterRead
	// rowWrite can be repeated, thanks to its timestamp and request id.
	rowWrite
	// schemaChange cannot: repeated, it could drop a table or a node that someone has just added.
	schemaChange
	// commit cannot either: an interactive transaction has no request id.
	commit
)

// attempts follows one call through its retries.
type attempts struct {
	client *Client
	effect effect
	start  time.Time
	// outageStart is zero until a failure counts toward the outage budget.
	outageStart time.Time
	pauses      backoff.ExponentialBackOff
	last        *session
}

func (c *Client) begin(effect effect) attempts {
	return attempts{client: c, effect: effect, start: time.Now(), pauses: backoff.ExponentialBackOff{
		InitialInterval:     10 * time.Millisecond,
		MaxInterval:         500 * time.Millisecond,
		Multiplier:          1.5,
		RandomizationFactor: 0.5,
	}}
}

// retry runs attempt until it succeeds or is not worth repeating.
func (c *Client) retry(ctx context.Context, effect effect, attempt func(context.Context, *session) *fault.Error) error {
	tries := c.begin(effect)
	var outcome *fault.Error
	for {
		failure := tries.next(ctx, attempt)
		if failure == nil {
			return nil
		}
		outcome = conclude(outcome, failure)
		if !tries.worthRepeating(failure) || !tries.pause(ctx, failure.RetryAfter()) {
			return outcome
		}
	}
}

// next makes one attempt, on another gateway than the last if there is one.
func (a *attempts) next(ctx context.Context, attempt func(context.Context, *session) *fault.Error) *fault.Error {
	s, failure := a.client.pick(ctx, a.last)
	if failure != nil {
		return failure
	}
	a.last = s
	s.calls.Add(1)
	defer s.calls.Add(-1)
	if failure = attempt(ctx, s); failure != nil {
		count(ctx, failure.Consumed)
	}
	return failure
}

func (a *attempts) worthRepeating(failure *fault.Error) bool {
	switch {
	case failure.Reason == fault.OutcomeUnknown && (a.effect == schemaChange || a.effect == commit):
		return false
	case failure.Reason != fault.Conflict && !fault.Transient(failure):
		return false
	}
	if failure.Reason == fault.NotEnoughReplicas || failure.Metadata[notListening] != "" ||
		failure.Reason == fault.Unavailable && a.effect == meterRead {
		// A call that has waited for a stopping gateway or node gets as long as any other to find the next.
		if a.outageStart = cmp.Or(a.outageStart, time.Now()); time.Since(a.outageStart) >= a.client.patience.outage {
			return false
		}
	}
	return time.Since(a.start)+failure.RetryAfter() < a.budget()
}

func (a *attempts) budget() time.Duration {
	if a.effect == rowWrite {
		return min(a.client.patience.budget, writeBudget)
	}
	return a.client.patience.budget
}

// pause waits before a retry, for at least as long as a throttle has asked. It reports false if ctx
// ended first, or would.
func (a *attempts) pause(ctx context.Context, asked time.Duration) bool {
	backOff := a.pauses.NextBackOff()
	if asked <= 0 {
		return lifecycle.Sleep(ctx, backOff)
	}
	spare := a.budget() - time.Since(a.start) - asked
	if deadline, ok := ctx.Deadline(); ok {
		spare = min(spare, time.Until(deadline)-asked)
	}
	// Callers who were told the same moment must not all return at it.
	return spare > 0 && lifecycle.Sleep(ctx, asked+min(backOff+rand.N(asked)/4, spare/2))
}

// progressed renews the budget of a call that has got part of its answer.
func (a *attempts) progressed() {
	a.start, a.outageStart = time.Now(), time.Time{}
	a.pauses.Reset()
}

// excuse leaves the time since a moment out of the budget, because the caller took it.
func (a *attempts) excuse(since time.Time) { a.start = a.start.Add(time.Since(since)) }

// conclude returns what to report after another failure. No later refusal undoes an attempt that
// may have taken effect, except the verdict on a condition, which all tries of a request id share.
func conclude(earlier, latest *fault.Error) *fault.Error {
	if earlier == nil || earlier.Reason != fault.OutcomeUnknown ||
		fault.Is(latest, fault.OutcomeUnknown, fault.ConditionFailed, fault.TransactionCancelled) {
		return latest
	}
	return &fault.Error{
		Reason:   fault.OutcomeUnknown,
		Message:  "the outcome is unknown, since an earlier attempt may have taken effect (the last attempt alone: " + latest.Message + ")",
		Metadata: latest.Metadata,
	}
}

// unanswered describes an attempt that ended, by ctx or by its connection, with no word from the gateway.
func unanswered(ctx context.Context, address string, effect effect) *fault.Error {
	failure := fault.New(fault.Unavailable, "the gateway at %s stopped, or the connection to it broke", address)
	switch {
	case errors.Is(ctx.Err(), context.Canceled):
		failure = fault.New(fault.Timeout, "the request was cancelled")
	case ctx.Err() != nil:
		failure = fault.New(fault.Timeout, "the gateway at %s did not answer in time", address)
	}
	switch effect {
	case rowWrite:
		return fault.New(fault.OutcomeUnknown, "%s; the write may have taken effect, so read the row before repeating it", failure.Message)
	case schemaChange:
		return fault.New(fault.OutcomeUnknown, "%s; the change may have taken effect, so look at the schema or the status before repeating it", failure.Message)
	case commit:
		return fault.New(fault.OutcomeUnknown, "%s; the transaction may have committed, so read its rows before repeating it", failure.Message)
	default:
		return failure
	}
}

// sleep reports false if ctx ended first.
