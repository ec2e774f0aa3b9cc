package commands

import (
	"github.com/spf13/cobra"

	"github.com/hengedb/henge/cmd/henge/internal/tabledef"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
)

func newPut() *write {
	w := newWrite(&cobra.Command{
		Use:   "put TABLE {COLUMN=VALUE | JSON | -}...",
		Short: "Write a row, replacing any with its key",
		Example: "  henge put movies year=2013 title=Rush rating=8.3 --if 'NOT title EXISTS'\n" +
			`  henge put movies '{"year": 2013, "title": "Rush", "info": {"rank": 2}}'`,
		Args: takes(2, -1),
	})
	w.registerTTL()
	typed := w.cmd.Flags().Bool("typed", false, "the JSON names the kind of every value")
	w.build = func(c *call, table *tabledef.Table, args []string) (*hengev1.TransactItem, error) {
		row, err := c.parseRow(table, jsonForm(*typed), args)
		if err != nil {
			return nil, err
		}
		condition, err := parseCondition("if", w.condition, table)
		return client.PutItem(&hengev1.PutRequest{
			Keyspace: table.GetKeyspace(), Table: table.GetName(), Row: row.Proto(),
			Condition: condition, Consistency: w.level, Returning: w.returning, Options: w.options(),
		}), err
	}
	return w
}
