package commands

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/hengedb/henge/cmd/henge/internal/rowjson"
	"github.com/hengedb/henge/cmd/henge/internal/tabledef"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
)

func newDelete() *write {
	var bounds rangeFlags
	var prefix, partition bool
	cmd := &cobra.Command{
		Use:   "delete TABLE KEY=VALUE...",
		Short: "Delete a row, a range of rows or a partition",
		Example: "  henge delete movies year=2013 title=Rush --if 'rating < 9' --return old\n" +
			"  henge delete weather location=Seattle --before 2013-01-01\n" +
			"  henge delete movies year=2013 --partition",
		Args: takes(2, -1),
	}
	w := newWrite(cmd)
	w.build = func(c *call, table *tabledef.Table, args []string) (*hengev1.TransactItem, error) {
		key, err := c.parseRow(table, rowjson.Plain, args)
		if err != nil {
			return nil, err
		}
		request := &hengev1.DeleteRequest{
			Keyspace: table.GetKeyspace(), Table: table.GetName(), Key: key.Proto(),
			Consistency: w.level, Returning: w.returning, Options: w.options(),
		}
		if request.Range, err = bounds.parse(table, key); err != nil {
			return nil, err
		}
		if request.Scope, err = deleteScope(table, key, request.GetRange(), prefix, partition); err != nil {
			return nil, err
		}
		request.Condition, err = parseCondition("if", w.condition, table)
		return client.DeleteItem(request), err
	}
	bounds.register(cmd)
	cmd.Flags().BoolVar(&prefix, "range", false, "delete every row under the key, which has some of the sort columns")
	cmd.Flags().BoolVar(&partition, "partition", false, "delete the whole partition, static columns included")
	for _, name := range append(rangeFlagNames, "range") {
		cmd.MarkFlagsMutuallyExclusive("partition", name)
	}
	return w
}

// deleteScope never widens a delete because something was left out, or a shell variable was empty.
func deleteScope(table *tabledef.Table, key tabledef.Row, bounds *hengev1.KeyRange, prefix, partition bool) (hengev1.Scope, error) {
	missing := slices.IndexFunc(table.Sort(), func(name string) bool { return key[name] == nil })
	switch {
	case partition:
		return hengev1.Scope_SCOPE_PARTITION, nil
	case isEmpty(bounds.GetBeginsWith()), isEmpty(bounds.GetLower().GetValue()) && bounds.GetUpper() == nil:
		return 0, errors.New("an empty bound takes in every row; pass --range or --partition if you mean that")
	case bounds != nil, prefix && missing > 0:
		return hengev1.Scope_SCOPE_RANGE, nil
	case missing >= 0:
		more := "--partition or a bound such as --before"
		if missing > 0 {
			more = "--range or a bound such as --before"
		}
		return 0, fmt.Errorf("the key lacks the sort column %.80q; give it to delete one row, or pass %s to delete more", table.Sort()[missing], more)
	default:
		return hengev1.Scope_SCOPE_ROW, nil
	}
}

func isEmpty(v *hengev1.Value) bool {
	switch v := v.GetKind().(type) {
	case *hengev1.Value_Text:
		return v.Text == ""
	case *hengev1.Value_Blob:
		return len(v.Blob) == 0
	default:
		return false
	}
}
