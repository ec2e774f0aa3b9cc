package commands

import (
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/hengedb/henge/cmd/henge/internal/connection"
	"github.com/hengedb/henge/cmd/henge/internal/features"
	"github.com/hengedb/henge/cmd/henge/internal/indexdef"
	"github.com/hengedb/henge/cmd/henge/internal/moment"
	"github.com/hengedb/henge/cmd/henge/internal/rates"
	"github.com/hengedb/henge/cmd/henge/internal/tabledef"
	"github.com/hengedb/henge/pkg/api/hengev1"
)

func tableCommand(flags *connection.Flags) *cobra.Command {
	return group("table", "Create, describe, list, alter, truncate and drop tables",
		createTableCommand(flags),
		&cobra.Command{Use: "describe TABLE", Short: "Show the settings, columns, key and indexes of a table or a view", Args: takes(1, 1), RunE: onTable(flags, describeTable)},
		&cobra.Command{Use: "list", Short: "List the keyspace's tables and views", Args: takes(0, 0), RunE: connected(flags, listTables)},
		alterTableCommand(flags),
		&cobra.Command{Use: "truncate TABLE", Short: "Delete all a table's rows, and keep the table", Args: takes(1, 1), RunE: connected(flags, truncateTable)},
		&cobra.Command{Use: "drop TABLE", Short: "Delete a table and all its rows", Args: takes(1, 1), RunE: connected(flags, dropTable)},
	)
}

func describeTable(c *call, table *tabledef.Table, _ []string) error {
	columns := [][]string{{"COLUMN", "TYPE", "ROLE"}}
	for _, column := range table.GetColumns() {
		columns = append(columns, []string{column.GetName(), column.GetType(), role(table, column)})
	}
	grids := [][][]string{facts(table.Table), columns}
	if len(table.GetIndexes()) > 0 {
		grids = append(grids, indexdef.Grid(false, table.Table))
	}
	return c.report(&hengev1.DescribeTableResponse{Table: table.Table}, grids...)
}

func facts(table *hengev1.Table) [][]string {
	if base := table.GetViewOf(); base != "" {
		return [][]string{{"view", table.GetName()}, {"of table", base}, {"keyspace", table.GetKeyspace()}, {"capacity", describeShare(table.GetCapacity())}}
	}
	ttl := "none"
	if seconds := table.GetDefaultTtlSeconds(); seconds > 0 {
		ttl = moment.FormatDuration(time.Duration(seconds) * time.Second)
	}
	return append([][]string{
		{"table", table.GetName()},
		{"keyspace", table.GetKeyspace()},
		{"mode", tabledef.ModeName(table.GetMode())},
		{"open", fmt.Sprint(table.GetOpen())},
		{"default ttl", ttl},
		{"capacity", rates.Describe(table.GetCapacity())},
	}, features.Describe(table)...)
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
	lines := slices.Collect(slices.Chunk(listed.GetTables(), 1))
	for _, view := range listed.GetViews() {
		lines = append(lines, []string{view, "(view)"})
	}
	return c.report(listed, lines)
}

// describeWidth is how many tables are asked about at once.
const describeWidth = 16

// describeTables returns those that are named, or else all the keyspace's.
func (c *call) describeTables(names []string) ([]*hengev1.Table, error) {
	if len(names) == 0 {
		listed, err := c.client.Schema().ListTables(c.ctx, &hengev1.ListTablesRequest{Keyspace: c.Keyspace})
		if names = listed.GetTables(); err != nil {
			return nil, err
		}
	}
	tables := make([]*hengev1.Table, len(names))
	describes, ctx := errgroup.WithContext(c.ctx)
	describes.SetLimit(describeWidth)
	for i, name := range names {
		describes.Go(func() error {
			described, err := c.client.Schema().DescribeTable(ctx, &hengev1.DescribeTableRequest{Keyspace: c.Keyspace, Table: name})
			tables[i] = described.GetTable()
			return err
		})
	}
	return tables, describes.Wait()
}

func truncateTable(c *call, args []string) error {
	truncated, err := c.client.Schema().TruncateTable(c.ctx, &hengev1.TruncateTableRequest{Keyspace: c.Keyspace, Table: args[0]})
	if err != nil {
		return err
	}
	return c.report(truncated, sentence("truncated table %s", args[0]))
}

func dropTable(c *call, args []string) error {
	dropped, err := c.client.Schema().DropTable(c.ctx, &hengev1.DropTableRequest{Keyspace: c.Keyspace, Table: args[0]})
	if err != nil {
		return err
	}
	return c.report(dropped, sentence("dropped table %s", args[0]))
}
