package commands

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/hengedb/henge/cmd/henge/internal/connection"
	"github.com/hengedb/henge/cmd/henge/internal/rowjson"
	"github.com/hengedb/henge/cmd/henge/internal/tabledef"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/value"
)

func putCommand(flags *connection.Flags) *cobra.Command {
	var write writeFlags
	var typed bool
	cmd := &cobra.Command{
		Use:   "put TABLE {COLUMN=VALUE | JSON | -}...",
		Short: "Write a row, replacing any with its key",
		Example: "  henge put movies year=2013 title=Rush rating=8.3\n" +
			`  henge put movies '{"year": 2013, "title": "Rush", "info": {"rank": 2}}'`,
		Args: takes(2, -1),
		RunE: onTable(flags, func(c *call, table *tabledef.Table, args []string) error {
			row, err := c.parseRow(table, jsonForm(typed), args)
			if err != nil {
				return err
			}
			_, err = c.client.Put(c.ctx, &hengev1.PutRequest{
				Keyspace: c.Keyspace, Table: table.GetName(), Row: row.Proto(), Consistency: c.Consistency(), Options: write.options(),
			})
			return err
		}),
	}
	write.register(cmd)
	cmd.Flags().BoolVar(&typed, "typed", false, "the JSON names the kind of every value")
	return cmd
}

func updateCommand(flags *connection.Flags) *cobra.Command {
	var write writeFlags
	var edits changeFlags
	cmd := &cobra.Command{
		Use:     "update TABLE KEY=VALUE...",
		Short:   "Change some columns of a row, which need not exist",
		Example: `  henge update users id=ada --set city=London --remove fax --add 'tags=["admin"]'`,
		Args:    takes(2, -1),
		RunE: onTable(flags, func(c *call, table *tabledef.Table, args []string) error {
			key, err := c.parseRow(table, rowjson.Plain, args)
			if err != nil {
				return err
			}
			changes, err := edits.parse(table)
			if err != nil {
				return err
			}
			_, err = c.client.Update(c.ctx, &hengev1.UpdateRequest{
				Keyspace: c.Keyspace, Table: table.GetName(), Key: key.Proto(), Changes: changes, Consistency: c.Consistency(), Options: write.options(),
			})
			return err
		}),
	}
	write.register(cmd)
	cmd.Flags().StringArrayVar(&edits.set, "set", nil, "set a column: `COLUMN=VALUE`")
	cmd.Flags().StringSliceVar(&edits.remove, "remove", nil, "remove the values of `columns`")
	cmd.Flags().StringArrayVar(&edits.add, "add", nil, "append to a list, or add to a set or map: `COLUMN=JSON`")
	cmd.Flags().StringArrayVar(&edits.discard, "discard", nil, "take members out of a set, or keys out of a map: `COLUMN=[JSON,...]`")
	cmd.MarkFlagsOneRequired("set", "remove", "add", "discard")
	return cmd
}

type changeFlags struct {
	set, remove, add, discard []string
}

func (f *changeFlags) parse(table *tabledef.Table) ([]*hengev1.Change, error) {
	discardType := func(column string) (value.Type, error) {
		t, err := table.TypeOf(column)
		if err == nil && t.Kind != value.Set && t.Kind != value.Map {
			err = fmt.Errorf("--discard needs a declared set or map, and column %.80q is of type %s", column, t)
		}
		if err != nil {
			return t, err
		}
		return value.Type{Kind: value.Set, Elements: t.Elements[:1]}, nil
	}

	var changes []*hengev1.Change
	for _, column := range f.remove {
		changes = append(changes, &hengev1.Change{Column: column, Action: hengev1.Action_ACTION_REMOVE})
	}
	for _, edit := range []struct {
		action      hengev1.Action
		assignments []string
		typeOf      func(string) (value.Type, error)
	}{
		{hengev1.Action_ACTION_SET, f.set, table.TypeOf},
		{hengev1.Action_ACTION_ADD, f.add, table.TypeOf},
		{hengev1.Action_ACTION_DISCARD, f.discard, discardType},
	} {
		for _, assignment := range edit.assignments {
			column, v, err := parseAssignment(assignment, edit.typeOf)
			if err != nil {
				return nil, err
			}
			changes = append(changes, &hengev1.Change{Column: column, Action: edit.action, Value: v.Proto()})
		}
	}
	return changes, nil
}
