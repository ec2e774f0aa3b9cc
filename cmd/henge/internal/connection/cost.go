package connection

import (
	"context"
	"encoding/json"
	"fmt"
	"io"

	"github.com/hengedb/henge/cmd/henge/internal/rates"
	"github.com/hengedb/henge/cmd/henge/internal/terminal"
	"github.com/hengedb/henge/pkg/client"
)

// tally returns the context for a command's calls, and a function that prints what they consumed, if
// --cost asks for that.
func (f *Flags) tally(ctx context.Context, out io.Writer) (_ context.Context, report func()) {
	if !f.cost {
		return ctx, func() {}
	}
	ctx, tally := client.WithTally(ctx)
	out = terminal.Escaping(out)
	return ctx, func() {
		consumed := tally.Consumed()
		if f.JSON {
			type line struct {
				Keyspace string  `json:"keyspace"`
				Table    string  `json:"table"`
				Index    string  `json:"index"`
				Read     float64 `json:"read_units"`
				Write    float64 `json:"write_units"`
			}
			lines := []line{}
			for _, c := range consumed {
				lines = append(lines, line{c.GetKeyspace(), c.GetTable(), c.GetIndex(), c.GetReadUnits(), c.GetWriteUnits()})
			}
			// As with any other message, there is nowhere to say that it could not be printed.
			_ = json.NewEncoder(out).Encode(map[string]any{"consumed": lines})
			return
		}
		// A gateway reports none to a user whose grants are limited.
		if len(consumed) == 0 {
			fmt.Fprintln(out, "cost: none reported")
		}
		for _, c := range consumed {
			fmt.Fprintln(out, "cost:", terminal.Escape(rates.Cost(c)))
		}
	}
}
