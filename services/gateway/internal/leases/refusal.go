package leases

import (
	"fmt"
	"strconv"
	"time"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/capacity"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/lease"
)

// refusal is a bucket's last error. A flood gets the same one many times over.
type refusal struct {
	lease.Refusal
	err *fault.Error
}

func (a *account) refuse(d capacity.Direction, why lease.Refusal) error {
	why.Wait = (why.Wait + time.Millisecond - 1).Truncate(time.Millisecond)
	last := a.refusals[d].Load()
	if last == nil || last.Refusal != why {
		last = &refusal{why, throttled(a.budget, d, why)}
		a.refusals[d].Store(last)
	}
	return last.err
}

func throttled(budget *clusterv1.Budget, d capacity.Direction, why lease.Refusal) *fault.Error {
	subject, limit, what, remedy := "table", "ceiling", "ceiling", "raise it with `henge capacity set`"
	switch keyspace, _, _ := keys.SplitTableID(budget.Id); {
	case budget.Id == keys.QuotaID(keyspace):
		subject, limit, what, remedy = "keyspace", "quota", "quota", "raise it with `henge capacity quota`"
	case budget.Capacity.GetProvisioned() != nil:
		limit, what = "provisioned", "provisioned capacity"
	case budget.Capacity.GetAutoScaled() != nil && why.Rate == capacity.LimitOf(budget.Capacity, d).Max:
		limit, what = "auto_scaled", "auto scaling maximum"
	case budget.Capacity.GetAutoScaled() != nil:
		limit, what, remedy = "auto_scaled", "auto scaled rate", "raise its minimum with `henge capacity set`"
		// The rate is about to rise, which will shorten the wait.
		why.Wait = min(why.Wait, lease.Step)
	}
	units := "units"
	if why.Rate == 1 {
		units = "unit"
	}
	return &fault.Error{
		Reason:  fault.Throttled,
		Message: fmt.Sprintf("%s %s is over its %s of %d %s %s a second; retry in %v, or %s", subject, budget.Name, what, why.Rate, d, units, why.Wait, remedy),
		Metadata: map[string]string{
			"limit": limit, "of": budget.Name, "units": d.String(), "rate": strconv.FormatInt(why.Rate, 10),
			fault.RetryAfterMillis: strconv.FormatInt(why.Wait.Milliseconds(), 10),
		},
	}
}
