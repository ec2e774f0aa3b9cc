package connection

import (
	"context"
	"encoding/json"
	"fmt"
	"io"

	"github.com/hengedb/henge/cmd/henge/internal/terminal"
	"github.com/hengedb/henge/pkg/client"
)

// Observe returns the context for a command's calls, and a function that prints what --cost and --trace ask for.
func (f *Flags) Observe(ctx context.Context, out io.Writer) (_ context.Context, report func()) {
	ctx, reportCost := f.tally(ctx, out)
	if !f.trace {
		return ctx, reportCost
	}
	ctx, trace := client.WithTrace(ctx)
	return ctx, func() {
		reportCost()
		f.reportTrace(trace, terminal.Escaping(out))
	}
}

func (f *Flags) reportTrace(trace *client.Trace, out io.Writer) {
	var outcome struct {
		ID     string `json:"id,omitempty"`
		Link   string `json:"link,omitempty"`
		Absent string `json:"absent,omitempty"`
	}
	switch {
	case !trace.Begun():
		outcome.Absent = "no request reached a gateway"
	case trace.Link() == "":
		outcome.Absent = "the gateway exports no traces; start the servers with OTEL_EXPORTER_OTLP_ENDPOINT set to a collector, such as Jaeger's http://127.0.0.1:4318"
	default:
		outcome.ID, outcome.Link = trace.ID(), trace.Link()
	}
	switch {
	case f.JSON:
		_ = json.NewEncoder(out).Encode(map[string]any{"trace": outcome}) // There is nowhere to say that it failed.
	case outcome.Absent != "":
		fmt.Fprintln(out, "trace: none, since", outcome.Absent)
	default:
		fmt.Fprintln(out, "trace:", terminal.Escape(outcome.Link))
	}
}
