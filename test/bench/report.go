package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"text/tabwriter"
)

// target is a bound on a figure, or on the ratio of two.
type target struct {
	subject, name string
	rounds        series
	bound         float64
	// ceiling is the bound with its unit, if lower is better.
	ceiling string
	// judged is the rounds' median, unless every round must meet the bound.
	judged func(series) float64
}

func atLeast(bound float64, subject, name string, rounds series) target {
	return target{subject: subject, name: name, rounds: rounds, bound: bound, judged: series.median}
}

func atMost(bound float64, unit, subject, name string, rounds series) target {
	t := atLeast(bound, subject, name, rounds)
	t.ceiling = fmt.Sprintf("%g %s", bound, unit)
	return t
}

func (t target) inEveryRound() target {
	t.judged = series.highest
	return t
}

// ratio is one line of bench.json. Higher is better.
type ratio struct {
	Name   string  `json:"name"`
	Ratio  float64 `json:"ratio"`
	Target float64 `json:"target"`
}

// largestRatio stands for a figure too small to measure, since JSON has no infinity.
const largestRatio = 100

func (t target) ratio() ratio {
	judged := t.judged(t.rounds)
	if t.ceiling == "" {
		return ratio{t.subject + ": " + t.name, judged, t.bound}
	}
	r := ratio{fmt.Sprintf("%s: %s / %s", t.subject, t.ceiling, t.name), largestRatio, 1}
	if judged > 0 {
		r.Ratio = min(t.bound/judged, largestRatio)
	}
	return r
}

func writeReport(out io.Writer, s settings, trials []*trial, targets []target) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "\nRows of %d bytes on %d replicas, %d requests in flight, on %d cores.\n", rowBytes, replication, s.concurrency, runtime.NumCPU())
	fmt.Fprintf(table, "Medians (lowest-highest) of %d rounds of %s.\n", s.rounds, s.duration)
	for _, t := range trials {
		fmt.Fprintf(table, "\n%s\n", t)
		for _, f := range t.figures() {
			fmt.Fprintf(table, "  %-34s %s\n", f.name, t.series(f).spread(f.decimals))
		}
	}

	fmt.Fprint(table, "\n\tmeasured\ttarget\t\n")
	for _, t := range targets {
		verdict := "met"
		if r := t.ratio(); r.Ratio < r.Target {
			verdict = "MISSED"
		}
		goal := fmt.Sprint("at least ", t.bound)
		if t.ceiling != "" {
			goal = "at most " + t.ceiling
		}
		fmt.Fprintf(table, "%s: %s\t%s\t%s\t%s\n", t.subject, t.name, t.rounds.spread(2), goal, verdict)
	}
	return table.Flush()
}

func saveRatios(path string, targets []target) error {
	var ratios []ratio
	for _, t := range targets {
		ratios = append(ratios, t.ratio())
	}
	encoded, err := json.MarshalIndent(ratios, "", "  ")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		return err
	}
	return os.WriteFile(path, append(encoded, '\n'), 0o600)
}
