// Package rates reads a table's capacity and a keyspace's quota from flags, and puts them in words.
package rates

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/pflag"
	"google.golang.org/protobuf/proto"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/capacity"
)

// Flags is a change to a capacity or a quota. What they leave out stays as it is.
type Flags struct {
	set   *pflag.FlagSet
	modes [len(modeFlags)]bool
	// rates is by direction.
	rates  [len(capacity.Directions)]rate
	target int32
	hold   time.Duration
}

var (
	modeFlags    = [...]string{onDemand: "on-demand", provisioned: "provisioned", autoScaled: "auto-scaled"}
	rateFlags    = [...]string{capacity.Reads: "reads", capacity.Writes: "writes"}
	scalingFlags = []string{"target", "scale-down-after"}
)

// Register adds the flags of a table's capacity.
func (f *Flags) Register(set *pflag.FlagSet) {
	set.BoolVar(&f.modes[onDemand], modeFlags[onDemand], false, "never throttle, unless --reads or --writes gives a ceiling")
	set.BoolVar(&f.modes[provisioned], modeFlags[provisioned], false, "allow --reads and --writes, and keep 300 s of what goes unused as burst")
	set.BoolVar(&f.modes[autoScaled], modeFlags[autoScaled], false, "provision at rates that follow the load, within --reads and --writes")
	f.registerRates(set, "%s units a second: `N`, MIN:MAX if auto scaled, or none for no ceiling")
	set.Int32Var(&f.target, "target", 0, "if auto scaled, the `percent` of its rate that the table should be using (default 70)")
	set.DurationVar(&f.hold, "scale-down-after", 0, "if auto scaled, how long the load must stay low before a rate falls (default 1m)")
}

// RegisterQuota adds the flags of a keyspace's quota.
func (f *Flags) RegisterQuota(set *pflag.FlagSet) {
	f.registerRates(set, "%s units a second, for all the tables together: `N` or none")
}

func (f *Flags) registerRates(set *pflag.FlagSet, usage string) {
	f.set = set
	for _, d := range capacity.Directions {
		set.Var(&f.rates[d], rateFlags[d], fmt.Sprintf(usage, d))
	}
}

// Given reports whether there is any change.
func (f *Flags) Given() bool {
	return slices.Contains(f.modes[:], true) || slices.ContainsFunc(slices.Concat(rateFlags[:], scalingFlags), f.set.Changed)
}

// Quota returns a quota after the change.
func (f *Flags) Quota(current *hengev1.Rates) (*hengev1.Rates, error) {
	for _, d := range capacity.Directions {
		if f.rates[d].bounds {
			return nil, fmt.Errorf("a quota does not scale; give --%s one number, or none", rateFlags[d])
		}
	}
	_, most := f.over(nil, current)
	return most, nil
}

// Capacity returns a capacity after the change. Nil is on demand, with no ceiling.
func (f *Flags) Capacity(current *hengev1.Capacity) (*hengev1.Capacity, error) {
	m, err := f.mode(current)
	if err == nil {
		err = f.checkRates(m, current)
	}
	if err != nil {
		return nil, err
	}
	switch {
	case m == autoScaled:
		return f.scaled(current.GetAutoScaled())
	case slices.ContainsFunc(scalingFlags, f.set.Changed):
		return nil, fmt.Errorf("--target and --scale-down-after are for a table that is auto scaled, not %s", m)
	case m == provisioned:
		_, most := f.over(nil, current.GetProvisioned())
		return capacity.Normalize(&hengev1.Capacity{Mode: &hengev1.Capacity_Provisioned{Provisioned: most}})
	case f.noRates():
		return nil, nil
	default:
		_, most := f.over(nil, current.GetOnDemand())
		return capacity.Ceilings("ceiling", most)
	}
}

func (f *Flags) noRates() bool {
	return !f.rates[capacity.Reads].given() && !f.rates[capacity.Writes].given()
}

func (f *Flags) mode(current *hengev1.Capacity) (mode, error) {
	switch first := slices.Index(f.modes[:], true); {
	case first < 0:
		return modeOf(current), nil
	case slices.Contains(f.modes[first+1:], true):
		return 0, errors.New("a table has one mode; choose --on-demand, --provisioned or --auto-scaled")
	default:
		return mode(first), nil
	}
}

// checkRates refuses a rate of the wrong form, and the lack of one that cannot be kept from another mode.
func (f *Flags) checkRates(m mode, current *hengev1.Capacity) error {
	for _, d := range capacity.Directions {
		r, flag := f.rates[d], rateFlags[d]
		form := [...]string{onDemand: "N or none", provisioned: "N", autoScaled: "MIN:MAX"}[m]
		switch {
		case !r.given() && m != modeOf(current) && (m != onDemand || !f.noRates()):
			return fmt.Errorf("to make the table %s, give both rates; it lacks --%s %s", m, flag, form)
		case !r.given():
		case r.bounds && m != autoScaled:
			return fmt.Errorf("--%s %s has bounds, which need --auto-scaled; a table that is %s takes %s", flag, r.text, m, form)
		case r.most == 0 && m != onDemand:
			return fmt.Errorf("--%s none needs --on-demand; a table that is %s takes %s", flag, m, form)
		case !r.bounds && m == autoScaled:
			return fmt.Errorf("a table that is auto scaled takes --%s MIN:MAX, not %s; for one rate, use --provisioned", flag, r.text)
		}
	}
	return nil
}

func (f *Flags) scaled(current *hengev1.AutoScaled) (*hengev1.Capacity, error) {
	s := &hengev1.AutoScaled{}
	proto.Merge(s, current)
	s.Min, s.Max = f.over(s.GetMin(), s.GetMax())
	// The API would take a 0 for its default.
	if f.set.Changed("target") {
		if s.TargetPercent = f.target; f.target == 0 {
			return nil, errors.New("--target cannot be 0 percent; leave it out for the default")
		}
	}
	if f.set.Changed("scale-down-after") {
		if f.hold < time.Second || f.hold > 24*time.Hour || f.hold%time.Second != 0 {
			return nil, fmt.Errorf("--scale-down-after is whole seconds from 1s to 24h, not %s", f.hold)
		}
		s.ScaleDownAfterSeconds = int32(f.hold / time.Second)
	}
	return capacity.Normalize(&hengev1.Capacity{Mode: &hengev1.Capacity_AutoScaled{AutoScaled: s}})
}

// over lays the rates that were given over the present ones.
func (f *Flags) over(presentLeast, presentMost *hengev1.Rates) (least, most *hengev1.Rates) {
	least = &hengev1.Rates{ReadUnits: presentLeast.GetReadUnits(), WriteUnits: presentLeast.GetWriteUnits()}
	most = &hengev1.Rates{ReadUnits: presentMost.GetReadUnits(), WriteUnits: presentMost.GetWriteUnits()}
	if r := f.rates[capacity.Reads]; r.given() {
		least.ReadUnits, most.ReadUnits = r.least, r.most
	}
	if r := f.rates[capacity.Writes]; r.given() {
		least.WriteUnits, most.WriteUnits = r.least, r.most
	}
	return least, most
}
