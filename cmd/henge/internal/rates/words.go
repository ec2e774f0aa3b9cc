package rates

import (
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/capacity"
)

type mode int

const (
	onDemand mode = iota
	provisioned
	autoScaled
)

func (m mode) String() string { return strings.ReplaceAll(modeFlags[m], "-", " ") }

func modeOf(c *hengev1.Capacity) mode {
	switch {
	case c.GetAutoScaled() != nil:
		return autoScaled
	case c.GetProvisioned() != nil:
		return provisioned
	default:
		return onDemand
	}
}

// Describe is like "provisioned at 100 read and 50 write units a second".
func Describe(c *hengev1.Capacity) string {
	switch scaled := c.GetAutoScaled(); {
	case scaled != nil:
		return fmt.Sprintf("auto scaled within %s, toward %d%% use, and down after %s",
			limitsOf(c), scaled.GetTargetPercent(), time.Duration(scaled.GetScaleDownAfterSeconds())*time.Second)
	case c.GetProvisioned() != nil:
		return "provisioned at " + limitsOf(c)
	case limitsOf(c) != "":
		return "on demand, up to " + limitsOf(c)
	default:
		return "on demand"
	}
}

// DescribeQuota is like "100 write units a second", or "none".
func DescribeQuota(quota *hengev1.Rates) string {
	if text := limitsOf(&hengev1.Capacity{Mode: &hengev1.Capacity_OnDemand{OnDemand: quota}}); text != "" {
		return text
	}
	return "none"
}

// limitsOf is empty if there are none.
func limitsOf(c *hengev1.Capacity) string {
	var parts []string
	for _, d := range capacity.Directions {
		switch limit := capacity.LimitOf(c, d); {
		case limit.Min != limit.Max:
			parts = append(parts, fmt.Sprintf("%s to %s %s", humanize.Comma(limit.Min), humanize.Comma(limit.Max), d))
		case limit.Max > 0:
			parts = append(parts, fmt.Sprintf("%s %s", humanize.Comma(limit.Max), d))
		}
	}
	if len(parts) == 0 {
		return ""
	}
	return strings.Join(parts, " and ") + " units a second"
}

// Place names what units were consumed in, like "main.films" or "main.films, index by_year".
func Place(c *hengev1.Consumed) string {
	name := c.GetKeyspace() + "." + c.GetTable()
	if c.GetIndex() != "" {
		name += ", index " + c.GetIndex()
	}
	return name
}

// Cost is like "0.5 read units and 1 write unit in main.films".
func Cost(c *hengev1.Consumed) string {
	units := func(amount float64, d capacity.Direction) string {
		if amount == 1 {
			return fmt.Sprintf("1 %s unit", d)
		}
		return fmt.Sprintf("%s %s units", humanize.Commaf(amount), d)
	}
	return fmt.Sprintf("%s and %s in %s", units(c.GetReadUnits(), capacity.Reads), units(c.GetWriteUnits(), capacity.Writes), Place(c))
}
