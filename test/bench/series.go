package main

import (
	"fmt"
	"slices"
)

// series holds one figure for each round.
type series []float64

func (s series) median() float64 {
	sorted := slices.Sorted(slices.Values(s))
	return (sorted[len(s)/2] + sorted[(len(s)-1)/2]) / 2
}

func (s series) highest() float64 { return slices.Max(s) }

// spread gives the median, then the lowest and highest.
func (s series) spread(decimals int) string {
	return fmt.Sprintf("%.*f (%.*f-%.*f)", decimals, s.median(), decimals, slices.Min(s), decimals, s.highest())
}

// over divides round by round, so that a slow spell of the machine weighs on both sides.
func (s series) over(other series) (ratios series) {
	for round := range min(len(s), len(other)) {
		ratios = append(ratios, s[round]/other[round])
	}
	return ratios
}
