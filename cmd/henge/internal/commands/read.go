package commands

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/hengedb/henge/cmd/henge/internal/connection"
	"github.com/hengedb/henge/cmd/henge/internal/rowjson"
	"github.com/hengedb/henge/cmd/henge/internal/tabledef"
	"github.com/hengedb/henge/pkg/api/hengev1"
)

// read is a get, query or scan, whose request is an R.
type read[R any] struct {
	cmd *cobra.Command
	// build makes the request from the arguments after the table's name.
	build func(c *call, table *tabledef.Table, args []string) (R, error)
	// show sends it, and prints the rows.
	show func(c *call, table *tabledef.Table, request R) error
}

func (r read[R]) command(flags *connection.Flags) *cobra.Command {
	r.cmd.RunE = onTable(flags, func(c *call, table *tabledef.Table, args []string) error {
		request, err := r.build(c, table, args)
		if err != nil {
			return err
		}
		return r.show(c, table, request)
	})
	return r.cmd
}

func newGet() (r read[*hengev1.GetRequest]) {
	var shown rowFlags
	r.cmd = &cobra.Command{
		Use:     "get TABLE KEY=VALUE...",
		Short:   "Read one row",
		Example: "  henge get movies year=2013 title=Rush",
		Args:    takes(2, -1),
	}
	shown.register(r.cmd)
	r.build = func(c *call, table *tabledef.Table, args []string) (*hengev1.GetRequest, error) {
		key, err := c.parseRow(table, rowjson.Plain, args)
		return &hengev1.GetRequest{Keyspace: c.Keyspace, Table: table.GetName(), Key: key.Proto(), Columns: shown.columns, Consistency: c.Consistency()}, err
	}
	r.show = func(c *call, table *tabledef.Table, request *hengev1.GetRequest) error {
		found, err := c.client.Get(c.ctx, request)
		if err != nil {
			return err
		}
		if found == nil {
			return fmt.Errorf("%s has no row with that key", table.GetName())
		}
		row, err := tabledef.RowFromProto(found)
		if err != nil {
			return err
		}
		return shown.printRow(c, table, row)
	}
	return r
}

func newQuery() (r read[*hengev1.QueryRequest]) {
	var list listFlags
	var bounds rangeFlags
	r.cmd = &cobra.Command{
		Use:   "query TABLE KEY=VALUE...",
		Short: "Read the rows of one partition, in sort order",
		Example: "  henge query movies year=2013 --begins-with The --filter 'info.rating >= 8'\n" +
			"  henge query weather location=Seattle --from 2015-01-01 --reverse --limit 7\n" +
			"  henge query movies --index by_director 'director=Ron Howard' --from 2000",
		Args: takes(2, -1),
	}
	list.register(r.cmd)
	bounds.register(r.cmd)
	reverse := r.cmd.Flags().Bool("reverse", false, "go against the sort order")
	r.build = func(c *call, table *tabledef.Table, args []string) (*hengev1.QueryRequest, error) {
		if err := list.resolve(c, table); err != nil {
			return nil, err
		}
		key, err := c.parseRow(list.seen, rowjson.Plain, args)
		if err != nil {
			return nil, err
		}
		request := &hengev1.QueryRequest{
			Keyspace: c.Keyspace, Table: table.GetName(), Index: list.index, WholeRows: list.wholeRows, Key: key.Proto(), Reverse: *reverse,
			Columns: list.columns, PageSize: list.limit, Consistency: c.Consistency(),
		}
		if request.Range, err = bounds.parse(list.seen, key); err != nil {
			return nil, err
		}
		request.Filter, err = parseCondition("filter", list.filter, list.seen)
		return request, err
	}
	r.show = func(c *call, _ *tabledef.Table, request *hengev1.QueryRequest) error {
		return list.printRows(c, c.client.Query(c.ctx, request))
	}
	return r
}
