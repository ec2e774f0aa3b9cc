package bench

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/hengedb/henge/cmd/henge/internal/tabledef"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/workload"
)

// report is the command's output: the settings, and what they gave.
type report struct {
	Workload     string                `json:"workload"`
	Mix          string                `json:"mix"`
	Distribution workload.Distribution `json:"distribution"`
	Mode         string                `json:"mode"`
	Consistency  string                `json:"consistency"`
	Records      uint64                `json:"records"`
	RowBytes     int                   `json:"row_bytes,omitempty"`
	Concurrency  int                   `json:"concurrency"`
	Rate         float64               `json:"rate,omitempty"`
	Load         *workload.Result      `json:"load,omitempty"`
	Run          workload.Result       `json:"run"`
}

func newReport(config workload.Config, mode hengev1.Mode, level hengev1.Consistency) report {
	if config.Distribution == workload.Single && config.Mix.Has(workload.Increment) {
		config.Records = 1
	}
	if config.Mix.NeedsCounters() {
		config.RowBytes = 0
	}
	return report{
		Workload:     config.Mix.Name,
		Mix:          config.Mix.String(),
		Distribution: config.Distribution,
		Mode:         tabledef.ModeName(mode),
		Consistency:  strings.TrimPrefix(level.String(), "CONSISTENCY_"),
		Records:      config.Records,
		RowBytes:     config.RowBytes,
		Concurrency:  config.Concurrency,
		Rate:         config.Rate,
	}
}

func (r report) writeJSON(out io.Writer) error {
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	return encoder.Encode(r)
}

func (r report) writeText(out io.Writer) error {
	var text strings.Builder
	fmt.Fprintf(&text, "Workload %s: %s\n", r.Workload, r.Mix)
	fmt.Fprintf(&text, "Keys: %d, %s; ", r.Records, r.Distribution)
	if r.RowBytes > 0 {
		fmt.Fprintf(&text, "rows of %d bytes; ", r.RowBytes)
	}
	fmt.Fprintf(&text, "%s table at %s; concurrency %d\n\n", r.Mode, r.Consistency, r.Concurrency)

	fmt.Fprintf(&text, "%-17s %10s %10s %9s %9s %9s %9s %9s\n", "OPERATION", "COUNT", "OPS/S", "P50 MS", "P95 MS", "P99 MS", "P99.9 MS", "MAX MS")
	row := func(name string, o workload.OperationResult) {
		fmt.Fprintf(&text, "%-17s %10d %10.0f %9.2f %9.2f %9.2f %9.2f %9.2f\n", name, o.Count, o.PerSecond, o.P50, o.P95, o.P99, o.P999, o.Max)
	}
	if r.Load != nil {
		row("(load)", r.Load.Operations[0])
	}
	for _, o := range r.Run.Operations {
		row(string(o.Operation), o)
	}

	fmt.Fprintf(&text, "\nThroughput: %.0f ops/s over %.1f s\n", r.Run.PerSecond, r.Run.Seconds)
	if r.Rate > 0 {
		fmt.Fprintf(&text, "Offered: %g ops/s, with %d still waiting to be sent at the end\n", r.Rate, r.Run.Unsent)
	}
	if r.Run.MissedRows > 0 {
		fmt.Fprintf(&text, "Rows missed by reads, as %s allows: %d\n", r.Consistency, r.Run.MissedRows)
	}
	fmt.Fprintf(&text, "Errors: %d\n", r.Run.Failed())
	for _, reason := range slices.Sorted(maps.Keys(r.Run.Errors)) {
		fmt.Fprintf(&text, "  %d %s, such as: %s\n", r.Run.Errors[reason].Count, reason, r.Run.Errors[reason].Example)
	}
	_, err := io.WriteString(out, text.String())
	return err
}
