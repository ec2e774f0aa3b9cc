package main

import (
	"fmt"
	"math"
	"slices"
)

// series holds one figure for each round.
type series []float64

func (s series) median() float64 {
	sorted := slices.Sorted(slices.Values(s))
	return (sorted[len(s)/2] + sorted[(len(s)-1)/2]) / 2
}

func (s series) p99() float64 {
	return slices.Sorted(slices.Values(s))[(99*len(s)+99)/100-1]
}

func (s series) times(factor float64) (scaled series) {
	for _, value := range s {
		scaled = append(scaled, value*factor)
	}
	return scaled
}

// medianInterval holds the true median with about 95% confidence, whatever the distribution.
func (s series) medianInterval() (low, high float64) {
	sorted, n := slices.Sorted(slices.Values(s)), float64(len(s))
	outside := max(0, int(math.Round(n/2-0.98*math.Sqrt(n)))-1)
	return sorted[outside], sorted[len(s)-1-outside]
}

// as makes a reading of each value, for a trial that has turns of its own.
func (s series) as(f figure) (readings []reading) {
	for _, value := range s {
		readings = append(readings, reading{f, value})
	}
	return readings
}

func (s series) highest() float64 { return slices.Max(s) }

// spread gives the median, then the lowest and highest.
func (s series) spread(decimals int) string {
	dash := "-"
	if slices.Min(s) < 0 {
		dash = " to "
	}
	return fmt.Sprintf("%.*f (%.*f%s%.*f)", decimals, s.median(), decimals, slices.Min(s), dash, decimals, s.highest())
}

// over divides round by round, so that a slow spell of the machine weighs on both sides.
func (s series) over(other series) (ratios series) {
	for round := range min(len(s), len(other)) {
		ratios = append(ratios, s[round]/other[round])
	}
	return ratios
}
