package commands

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/hengedb/henge/cmd/henge/internal/connection"
	"github.com/hengedb/henge/cmd/henge/internal/indexdef"
	"github.com/hengedb/henge/cmd/henge/internal/tabledef"
	"github.com/hengedb/henge/pkg/api/hengev1"
)

func indexCommand(flags *connection.Flags) *cobra.Command {
	return group("index", "Create, list and drop indexes",
		createIndexCommand(flags),
		&cobra.Command{Use: "list [TABLE]", Short: "List the indexes and views of a table, or of all the keyspace's", Args: takes(0, 1), RunE: connected(flags, listIndexes)},
		&cobra.Command{Use: "drop TABLE NAME", Short: "Delete an index or a view; the table keeps its rows", Args: takes(2, 2), RunE: onTable(flags, dropIndex)},
	)
}

func viewCommand(flags *connection.Flags) *cobra.Command {
	return group("view", "Create and drop materialized views",
		createViewCommand(flags),
		&cobra.Command{Use: "drop [TABLE] NAME", Short: "Delete a view; the table keeps its rows", Args: takes(1, 2), RunE: connected(flags, dropView)},
	)
}

func listIndexes(c *call, args []string) error {
	tables, err := c.describeTables(args)
	if err != nil {
		return err
	}
	if c.JSON {
		return printIndexes(c, tables)
	}
	if !slices.ContainsFunc(tables, func(table *hengev1.Table) bool { return len(table.GetIndexes()) > 0 }) {
		return nil
	}
	return c.printGrids(indexdef.Grid(len(args) == 0, tables...))
}

func printIndexes(c *call, tables []*hengev1.Table) error {
	byTable := map[string][]json.RawMessage{}
	for _, table := range tables {
		for _, index := range table.GetIndexes() {
			text, err := marshal(index)
			if err != nil {
				return err
			}
			byTable[table.GetName()] = append(byTable[table.GetName()], text)
		}
	}
	return c.printJSON(map[string]any{"indexes": byTable})
}

func dropIndex(c *call, table *tabledef.Table, args []string) error {
	index, err := table.Index(args[0])
	if err != nil {
		return err
	}
	return c.dropIndex(table.GetName(), index)
}

func dropView(c *call, args []string) error {
	name := args[len(args)-1]
	view, err := tabledef.Describe(c.ctx, c.client.Schema(), c.Keyspace, name)
	switch {
	case err != nil:
		return err
	case view.GetViewOf() == "":
		return fmt.Errorf("%s is a table, not a view", name)
	case len(args) == 2 && args[0] != view.GetViewOf():
		return fmt.Errorf("%s is a view of table %s, not of %.80q", name, view.GetViewOf(), args[0])
	}
	return c.dropIndex(view.GetViewOf(), &hengev1.Index{Name: name, Kind: hengev1.IndexKind_INDEX_KIND_VIEW})
}

func (c *call) dropIndex(table string, index *hengev1.Index) error {
	dropped, err := c.client.Schema().DropIndex(c.ctx, &hengev1.DropIndexRequest{Keyspace: c.Keyspace, Table: table, Index: index.GetName()})
	if err != nil {
		return err
	}
	return c.report(dropped, sentence("dropped %s of table %s", indexdef.Title(index), table))
}
