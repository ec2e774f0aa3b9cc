package commands

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/hengedb/henge/cmd/henge/internal/connection"
	"github.com/hengedb/henge/cmd/henge/internal/exporter"
	"github.com/hengedb/henge/cmd/henge/internal/terminal"
)

func exportCommand(flags *connection.Flags) *cobra.Command {
	var format string
	var gzipped bool
	var through indexFlags
	cmd := &cobra.Command{
		Use:     "export TABLE",
		Short:   "Write a table, a view or an index to standard output",
		Example: "  henge export movies > movies.jsonl\n  henge export weather --format csv > weather.csv\n  henge export orders --format dynamodb --gzip > orders.json.gz",
		Args:    takes(1, 1),
		RunE: connected(flags, func(c *call, args []string) error {
			if gzipped && terminal.Is(c.out) {
				return errors.New("--gzip does not write to a terminal; redirect the output to a file")
			}
			return exporter.Run(c.ctx, c.paced(c.note), c.fileOut(), exporter.Options{
				Keyspace: c.Keyspace, Table: args[0], Index: through.index, WholeRows: through.wholeRows,
				Format: exporter.Format(format), Gzip: gzipped, Consistency: c.Consistency(),
				OnNote: func(note string) { c.note("%s", note) },
			})
		}),
	}
	cmd.Flags().StringVar(&format, "format", string(exporter.JSONLines), "jsonl, csv, dynamodb, or typed, which keeps the table's definition and every value's kind")
	cmd.Flags().BoolVar(&gzipped, "gzip", false, "compress the output")
	through.register(cmd)
	return cmd
}
