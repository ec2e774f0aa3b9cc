package commands

import (
	"cmp"
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hengedb/henge/cmd/henge/internal/tabledef"
	"github.com/hengedb/henge/pkg/api/hengev1"
)

func newScan() (r read[*hengev1.ScanRequest]) {
	var list listFlags
	request := &hengev1.ScanRequest{}
	r.cmd = &cobra.Command{
		Use:     "scan TABLE",
		Short:   "Read a whole table or a part of it, in token order",
		Example: "  henge scan movies --filter \"info.genres CONTAINS 'Western'\" --columns year,title\n  henge scan movies --segment 0/4 --json",
		Args:    takes(1, 1),
	}
	list.register(r.cmd)
	r.cmd.Flags().Func("segment", "read one of N equal parts of the ring: `I/N`, with I from 0", func(text string) error {
		segment, err := parseSegment(text)
		request.Part = &hengev1.ScanRequest_Segment{Segment: segment}
		return err
	})
	r.cmd.Flags().Func("tokens", "read the partitions whose token is above one and at most another: `AFTER:THROUGH`", func(text string) error {
		tokens, err := parseTokenRange(text)
		request.Part = &hengev1.ScanRequest_TokenRange{TokenRange: tokens}
		return err
	})
	r.cmd.MarkFlagsMutuallyExclusive("segment", "tokens")
	r.build = func(c *call, table *tabledef.Table, _ []string) (_ *hengev1.ScanRequest, err error) {
		if err := list.resolve(c, table); err != nil {
			return nil, err
		}
		request.Keyspace, request.Table, request.Consistency = c.Keyspace, table.GetName(), c.Consistency()
		request.Index, request.WholeRows = list.index, list.wholeRows
		// A scan that will stop early must not pay for pages read ahead.
		request.Columns, request.PageSize, request.SinglePage = list.columns, list.limit, list.limit > 0
		request.Filter, err = parseCondition("filter", list.filter, list.seen)
		return request, err
	}
	r.show = func(c *call, _ *tabledef.Table, request *hengev1.ScanRequest) error {
		return list.printRows(c, c.paced(c.note).Scan(c.ctx, request))
	}
	return r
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
