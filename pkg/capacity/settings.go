package capacity

import (
	"cmp"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/limits"
)

// How much unused capacity is saved up.
const (
	ProvisionedBurst = 300 * time.Second
	CeilingBurst     = time.Second
)

const (
	defaultTarget, minTarget, maxTarget = 70, 10, 95
	defaultHold, maxHold                = 60, 24 * 60 * 60
)

// Direction is reads or writes, which are limited apart.
type Direction int

// The directions.
const (
	Reads Direction = iota
	Writes
)

// Directions lists both.
var Directions = [...]Direction{Reads, Writes}

func (d Direction) String() string { return [...]string{"read", "write"}[d] }

// Of returns a cost's part in the direction.
func (d Direction) Of(c Cost) Halves { return [...]Halves{c.Read, c.Write}[d] }

// Rate returns the one of two rates that is in the direction.
func (d Direction) Rate(r *hengev1.Rates) int64 {
	return [...]int64{r.GetReadUnits(), r.GetWriteUnits()}[d]
}

// Limit is what a capacity allows in one direction. The zero Limit allows anything.
type Limit struct {
	// Min and Max bound the rate, in units a second. They differ only under auto scaling.
	Min, Max int64
	Burst    time.Duration
}

// LimitOf takes a capacity that has been through Normalize.
func LimitOf(c *hengev1.Capacity, d Direction) Limit {
	switch ceiling, provisioned, scaled := d.Rate(c.GetOnDemand()), d.Rate(c.GetProvisioned()), c.GetAutoScaled(); {
	case scaled != nil:
		return Limit{d.Rate(scaled.Min), d.Rate(scaled.Max), ProvisionedBurst}
	case provisioned > 0:
		return Limit{provisioned, provisioned, ProvisionedBurst}
	case ceiling > 0:
		return Limit{ceiling, ceiling, CeilingBurst}
	default:
		return Limit{}
	}
}

// Normalize checks a capacity, and returns it with its defaults filled in, or nil if it limits nothing.
func Normalize(c *hengev1.Capacity) (*hengev1.Capacity, error) {
	switch mode := c.GetMode().(type) {
	case *hengev1.Capacity_Provisioned:
		return c, checkRates("provisioned rate", mode.Provisioned, 1)
	case *hengev1.Capacity_AutoScaled:
		return normalizeScaled(proto.CloneOf(mode.AutoScaled))
	default:
		return Ceilings("ceiling", c.GetOnDemand())
	}
}

// Ceilings is Normalize for rates of which 0 means no limit. It calls them what in its errors.
func Ceilings(what string, r *hengev1.Rates) (*hengev1.Capacity, error) {
	if r.GetReadUnits() == 0 && r.GetWriteUnits() == 0 {
		return nil, nil
	}
	return &hengev1.Capacity{Mode: &hengev1.Capacity_OnDemand{OnDemand: r}}, checkRates(what, r, 0)
}

func normalizeScaled(s *hengev1.AutoScaled) (*hengev1.Capacity, error) {
	if err := cmp.Or(checkRates("minimum", s.GetMin(), 1), checkRates("maximum", s.GetMax(), 1)); err != nil {
		return nil, err
	}
	for _, d := range Directions {
		if d.Rate(s.Min) > d.Rate(s.Max) {
			return nil, fault.New(fault.InvalidRequest, "the minimum of %d %s units a second is above the maximum of %d", d.Rate(s.Min), d, d.Rate(s.Max))
		}
	}
	s.TargetPercent, s.ScaleDownAfterSeconds = cmp.Or(s.TargetPercent, defaultTarget), cmp.Or(s.ScaleDownAfterSeconds, defaultHold)
	switch {
	case s.TargetPercent < minTarget || s.TargetPercent > maxTarget:
		return nil, fault.New(fault.InvalidRequest, "the target utilization is from %d to %d percent, not %d", minTarget, maxTarget, s.TargetPercent)
	case s.ScaleDownAfterSeconds < 0 || s.ScaleDownAfterSeconds > maxHold:
		return nil, fault.New(fault.InvalidRequest, "the wait before scaling down is from 1 to %d seconds, not %d", maxHold, s.ScaleDownAfterSeconds)
	default:
		return &hengev1.Capacity{Mode: &hengev1.Capacity_AutoScaled{AutoScaled: s}}, nil
	}
}

func checkRates(what string, r *hengev1.Rates, least int64) error {
	for _, d := range Directions {
		switch rate := d.Rate(r); {
		case rate < 0:
			return fault.New(fault.InvalidRequest, "a %s cannot be negative, as %d %s units a second is", what, rate, d)
		case rate < least:
			return fault.New(fault.InvalidRequest, "a %s of 0 %s units a second would refuse every %[2]s; give 1 or more", what, d)
		case rate > limits.Rate:
			return fault.New(fault.LimitExceeded, "a %s is at most %d %s units a second, not %d; a table on demand has no limit at all", what, limits.Rate, d, rate)
		}
	}
	return nil
}

// CheckWithin refuses a table's capacity if it promises more than its keyspace's quota allows. The
// tables together may be promised more.
func CheckWithin(table string, c, quota *hengev1.Capacity) error {
	for _, d := range Directions {
		if promised, allowed := LimitOf(c, d).Min, LimitOf(quota, d).Max; c.GetOnDemand() == nil && allowed > 0 && promised > allowed {
			return fault.New(fault.InvalidRequest, "table %s would be provisioned with %d %s units a second, but its keyspace's quota would allow only %d; lower the one or raise the other", table, promised, d, allowed)
		}
	}
	return nil
}
