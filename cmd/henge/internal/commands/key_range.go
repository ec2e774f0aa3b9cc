package commands

import (
	"cmp"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/hengedb/henge/cmd/henge/internal/tabledef"
	"github.com/hengedb/henge/pkg/api/hengev1"
)

// rangeFlags restricts the first sort column that a key leaves out.
type rangeFlags struct {
	from, after, to, before, beginsWith optionalFlag
}

var rangeFlagNames = []string{"from", "after", "to", "before", "begins-with"}

func (r *rangeFlags) register(cmd *cobra.Command) {
	cmd.Flags().Var(&r.from, "from", "rows whose next sort column is at least this")
	cmd.Flags().Var(&r.after, "after", "rows whose next sort column is above this")
	cmd.Flags().Var(&r.to, "to", "rows whose next sort column is at most this")
	cmd.Flags().Var(&r.before, "before", "rows whose next sort column is below this")
	cmd.Flags().Var(&r.beginsWith, "begins-with", "rows whose next sort column begins with this")
	cmd.MarkFlagsMutuallyExclusive("from", "after", "begins-with")
	cmd.MarkFlagsMutuallyExclusive("to", "before", "begins-with")
}

// parse returns nil if no flag was given.
func (r *rangeFlags) parse(table *tabledef.Table, key tabledef.Row) (*hengev1.KeyRange, error) {
	if *r == (rangeFlags{}) {
		return nil, nil
	}
	next := slices.IndexFunc(table.Sort(), func(name string) bool { return key[name] == nil })
	if next < 0 {
		return nil, errors.New("a range applies to the first sort column that the key leaves out, and there is none")
	}
	column := table.Sort()[next]
	t, err := table.TypeOf(column)

	bound := func(flag optionalFlag, exclusive bool) *hengev1.Bound {
		if !flag.set || err != nil {
			return nil
		}
		v, parseErr := parseValue(t, flag.text)
		if parseErr != nil {
			err = tabledef.InColumn(column, parseErr)
			return nil
		}
		return &hengev1.Bound{Value: v.Proto(), Exclusive: exclusive}
	}
	keyRange := &hengev1.KeyRange{
		Lower:      cmp.Or(bound(r.from, false), bound(r.after, true)),
		Upper:      cmp.Or(bound(r.to, false), bound(r.before, true)),
		BeginsWith: bound(r.beginsWith, false).GetValue(),
	}
	return keyRange, err
}
