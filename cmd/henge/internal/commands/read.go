package commands

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hengedb/henge/cmd/henge/internal/connection"
	"github.com/hengedb/henge/cmd/henge/internal/rowjson"
	"github.com/hengedb/henge/cmd/henge/internal/tabledef"
	"github.com/hengedb/henge/pkg/api/hengev1"
)

func getCommand(flags *connection.Flags) *cobra.Command {
	var view viewFlags
	cmd := &cobra.Command{
		Use:     "get TABLE KEY=VALUE...",
		Short:   "Read one row",
		Example: "  henge get movies year=2013 title=Rush",
		Args:    takes(2, -1),
		RunE: onTable(flags, func(c *call, table *tabledef.Table, args []string) error {
			key, err := c.parseRow(table, rowjson.Plain, args)
			if err != nil {
				return err
			}
			found, err := c.client.Get(c.ctx, &hengev1.GetRequest{
				Keyspace: c.Keyspace, Table: table.GetName(), Key: key.Proto(), Columns: view.columns, Consistency: c.Consistency(),
			})
			if err != nil {
				return err
			}
			if found == nil {
				return fmt.Errorf("table %s has no row with that key", table.GetName())
			}
			row, err := tabledef.RowFromProto(found)
			if err != nil {
				return err
			}
			return view.printRow(c, table, row)
		}),
	}
	view.register(cmd)
	return cmd
}

func queryCommand(flags *connection.Flags) *cobra.Command {
	var list listFlags
	var bounds rangeFlags
	var reverse bool
	cmd := &cobra.Command{
		Use:   "query TABLE KEY=VALUE...",
		Short: "Read the rows of one partition, in sort order",
		Example: "  henge query movies year=2013 --begins-with The --filter 'info.rating >= 8'\n" +
			"  henge query weather location=Seattle --from 2015-01-01 --reverse --limit 7",
		Args: takes(2, -1),
		RunE: onTable(flags, func(c *call, table *tabledef.Table, args []string) error {
			key, err := c.parseRow(table, rowjson.Plain, args)
			if err != nil {
				return err
			}
			request := &hengev1.QueryRequest{
				Keyspace: c.Keyspace, Table: table.GetName(), Key: key.Proto(), Reverse: reverse,
				Columns: list.columns, PageSize: list.limit, Consistency: c.Consistency(),
			}
			if request.Range, err = bounds.parse(table, key); err != nil {
				return err
			}
			if request.Filter, err = parseCondition("filter", list.filter, table); err != nil {
				return err
			}
			return list.printRows(c, table, c.client.Query(c.ctx, request))
		}),
	}
	list.register(cmd)
	bounds.register(cmd)
	cmd.Flags().BoolVar(&reverse, "reverse", false, "go against the table's sort order")
	return cmd
}

func scanCommand(flags *connection.Flags) *cobra.Command {
	var list listFlags
	request := &hengev1.ScanRequest{}
	cmd := &cobra.Command{
		Use:     "scan TABLE",
		Short:   "Read a whole table or a part of it, in token order",
		Example: "  henge scan movies --filter \"info.genres CONTAINS 'Western'\" --columns year,title\n  henge scan movies --segment 0/4 --json",
		Args:    takes(1, 1),
		RunE: onTable(flags, func(c *call, table *tabledef.Table, _ []string) (err error) {
			request.Keyspace, request.Table, request.Consistency = c.Keyspace, table.GetName(), c.Consistency()
			request.Columns, request.PageSize = list.columns, list.limit
			if request.Filter, err = parseCondition("filter", list.filter, table); err != nil {
				return err
			}
			return list.printRows(c, table, c.client.Scan(c.ctx, request))
		}),
	}
	list.register(cmd)
	cmd.Flags().Func("segment", "read one of N equal parts of the ring: `I/N`, with I from 0", func(text string) error {
		segment, err := parseSegment(text)
		request.Part = &hengev1.ScanRequest_Segment{Segment: segment}
		return err
	})
	cmd.Flags().Func("tokens", "read the partitions whose token is above one and at most another: `AFTER:THROUGH`", func(text string) error {
		tokens, err := parseTokenRange(text)
		request.Part = &hengev1.ScanRequest_TokenRange{TokenRange: tokens}
		return err
	})
	cmd.MarkFlagsMutuallyExclusive("segment", "tokens")
	return cmd
}

func parseSegment(text string) (*hengev1.Segment, error) {
	first, second, _ := strings.Cut(text, "/")
	index, errIndex := strconv.ParseUint(first, 10, 32)
	total, errTotal := strconv.ParseUint(second, 10, 32)
	if errIndex != nil || errTotal != nil || index >= total {
		return nil, errors.New("use I/N with I from 0 to N-1, such as 0/4")
	}
	return &hengev1.Segment{Index: uint32(index), Total: uint32(total)}, nil
}

func parseTokenRange(text string) (*hengev1.TokenRange, error) {
	first, second, found := strings.Cut(text, ":")
	after, errAfter := strconv.ParseInt(cmp.Or(first, strconv.FormatInt(math.MinInt64, 10)), 10, 64)
	through, errThrough := strconv.ParseInt(cmp.Or(second, strconv.FormatInt(math.MaxInt64, 10)), 10, 64)
	if !found || errAfter != nil || errThrough != nil {
		return nil, errors.New("use two 64-bit tokens such as 0:1000, or leave one out for that end of the ring")
	}
	return &hengev1.TokenRange{After: after, Through: through}, nil
}
