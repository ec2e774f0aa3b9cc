package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"text/tabwriter"
)

const (
	readySecondsTarget  = 2
	idleMegabytesTarget = 150
)

// ratio is one line of bench.json. Higher is better.
type ratio struct {
	Name   string  `json:"name"`
	Ratio  float64 `json:"ratio"`
	Target float64 `json:"target"`
	rounds series
}

// series holds one figure for each round.
type series []float64

func (s series) median() float64 {
	sorted := slices.Sorted(slices.Values(s))
	return (sorted[len(s)/2] + sorted[(len(s)-1)/2]) / 2
}

// spread gives the median, then the lowest and highest.
func (s series) spread(decimals int) string {
	return fmt.Sprintf("%.*f (%.*f-%.*f)", decimals, s.median(), decimals, slices.Min(s), decimals, slices.Max(s))
}

func (sys *system) series(figure func(sample) float64) series {
	var figures series
	for _, sample := range sys.samples {
		figures = append(figures, figure(sample))
	}
	return figures
}

// against divides round by round, so that a slow spell of the machine weighs on both sides.
func (sys *system) against(other *system) series {
	var ratios series
	for round, sample := range sys.samples {
		ratios = append(ratios, sample.perSecond/other.samples[round].perSecond)
	}
	return ratios
}

func compareWithTargets(one, several, etcd *system) []ratio {
	of := func(name string, target float64, rounds series) ratio {
		return ratio{Name: name, Ratio: rounds.median(), Target: target, rounds: rounds}
	}
	return []ratio{
		of(one.name+": writes / etcd's", 3, one.against(etcd)),
		of(several.name+": writes / etcd's", 1.5, several.against(etcd)),
		of(fmt.Sprintf("%s: %d s / time to ready", one.name, readySecondsTarget), 1,
			one.series(func(s sample) float64 { return readySecondsTarget / s.readySeconds })),
		of(fmt.Sprintf("%s: %d MB / idle memory", one.name, idleMegabytesTarget), 1,
			one.series(func(s sample) float64 { return idleMegabytesTarget / s.idleMegabytes })),
	}
}

func writeReport(out io.Writer, s settings, systems []*system, ratios []ratio) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "\nWrites of %d bytes to %d replicas, %d in flight, on %d cores.\n", rowBytes, replication, s.concurrency, runtime.NumCPU())
	fmt.Fprintf(table, "Medians (lowest-highest) of %d rounds of %s.\n\n", s.rounds, s.duration)

	for _, sys := range systems {
		fmt.Fprintf(table, "\t%s", sys.name)
	}
	row := func(name string, decimals int, figure func(sample) float64) {
		fmt.Fprintf(table, "\n%s", name)
		for _, sys := range systems {
			fmt.Fprintf(table, "\t%s", sys.series(figure).spread(decimals))
		}
	}
	row("writes/s", 0, func(s sample) float64 { return s.perSecond })
	row("p50, ms", 1, func(s sample) float64 { return s.p50 })
	row("p99, ms", 1, func(s sample) float64 { return s.p99 })
	row("server CPU, µs/write", 0, func(s sample) float64 { return s.serverCPU })
	row("client CPU, µs/write", 0, func(s sample) float64 { return s.clientCPU })
	row("time to ready, s", 2, func(s sample) float64 { return s.readySeconds })
	row("idle memory, MB", 0, func(s sample) float64 { return s.idleMegabytes })

	fmt.Fprint(table, "\n\n\tratio\ttarget\t\n")
	for _, r := range ratios {
		verdict := "met"
		if r.Ratio < r.Target {
			verdict = "MISSED"
		}
		fmt.Fprintf(table, "%s\t%s\t%g\t%s\n", r.Name, r.rounds.spread(2), r.Target, verdict)
	}
	return table.Flush()
}

func saveRatios(path string, ratios []ratio) error {
	encoded, err := json.MarshalIndent(ratios, "", "  ")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		return err
	}
	return os.WriteFile(path, append(encoded, '\n'), 0o600)
}
