package commands

import (
	"github.com/spf13/cobra"

	"github.com/hengedb/henge/cmd/henge/internal/connection"
	"github.com/hengedb/henge/cmd/henge/internal/exporter"
)

func exportCommand(flags *connection.Flags) *cobra.Command {
	var format string
	var through indexFlags
	cmd := &cobra.Command{
		Use:     "export TABLE",
		Short:   "Write a table, a view or an index to standard output",
		Example: "  henge export movies > movies.jsonl\n  henge export weather --format csv > weather.csv",
		Args:    takes(1, 1),
		RunE: connected(flags, func(c *call, args []string) error {
			return exporter.Run(c.ctx, c.paced(c.note), c.fileOut(), exporter.Options{
				Keyspace: c.Keyspace, Table: args[0], Index: through.index, WholeRows: through.wholeRows,
				Format: exporter.Format(format), Consistency: c.Consistency(),
			})
		}),
	}
	cmd.Flags().StringVar(&format, "format", string(exporter.JSONLines), "jsonl, csv, or typed, which keeps the table's definition and every value's kind")
	through.register(cmd)
	return cmd
}
