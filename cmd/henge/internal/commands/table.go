package commands

import (
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/hengedb/henge/cmd/henge/internal/connection"
	"github.com/hengedb/henge/cmd/henge/internal/rates"
	"github.com/hengedb/henge/cmd/henge/internal/tabledef"
	"github.com/hengedb/henge/pkg/api/hengev1"
)

func tableCommand(flags *connection.Flags) *cobra.Command {
	return group("table", "Create, describe, list, alter and drop tables",
		createTableCommand(flags),
		&cobra.Command{Use: "describe TABLE", Short: "Show a table's mode, capacity, columns and key", Args: takes(1, 1), RunE: onTable(flags, describeTable)},
		&cobra.Command{Use: "list", Short: "List the keyspace's tables", Args: takes(0, 0), RunE: connected(flags, listTables)},
		alterTableCommand(flags),
		&cobra.Command{Use: "drop TABLE", Short: "Delete a table and all its rows", Args: takes(1, 1), RunE: connected(flags, dropTable)},
	)
}

func describeTable(c *call, table *tabledef.Table, _ []string) error {
	ttl := "none"
	if seconds := table.GetDefaultTtlSeconds(); seconds > 0 {
		ttl = (time.Duration(seconds) * time.Second).String()
	}
	facts := [][]string{
		{"table", table.GetName()},
		{"keyspace", table.GetKeyspace()},
		{"mode", tabledef.ModeName(table.GetMode())},
		{"open", fmt.Sprint(table.GetOpen())},
		{"default ttl", ttl},
		{"capacity", rates.Describe(table.GetCapacity())},
	}
	columns := [][]string{{"COLUMN", "TYPE", "ROLE"}}
	for _, column := range table.GetColumns() {
		columns = append(columns, []string{column.GetName(), column.GetType(), role(table, column)})
	}
	return c.report(&hengev1.DescribeTableResponse{Table: table.Table}, facts, columns)
}

func role(table *tabledef.Table, column *hengev1.Column) string {
	if i := slices.Index(table.GetPartitionKey(), column.GetName()); i >= 0 {
		return fmt.Sprintf("key %d", i+1)
	}
	if i := slices.Index(table.Sort(), column.GetName()); i >= 0 {
		if table.GetClusteringKey()[i].GetDescending() {
			return fmt.Sprintf("sort %d, descending", i+1)
		}
		return fmt.Sprintf("sort %d", i+1)
	}
	if column.GetIsStatic() {
		return "static"
	}
	return ""
}

func listTables(c *call, _ []string) error {
	listed, err := c.client.Schema().ListTables(c.ctx, &hengev1.ListTablesRequest{Keyspace: c.Keyspace})
	if err != nil {
		return err
	}
	return c.report(listed, slices.Collect(slices.Chunk(listed.GetTables(), 1)))
}

func dropTable(c *call, args []string) error {
	dropped, err := c.client.Schema().DropTable(c.ctx, &hengev1.DropTableRequest{Keyspace: c.Keyspace, Table: args[0]})
	if err != nil {
		return err
	}
	return c.report(dropped, sentence("dropped table %s", args[0]))
}
