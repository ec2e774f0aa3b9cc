package commands

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/hengedb/henge/cmd/henge/internal/rowjson"
	"github.com/hengedb/henge/cmd/henge/internal/syntax"
	"github.com/hengedb/henge/cmd/henge/internal/tabledef"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
)

func newUpdate() *write {
	w := newWrite(&cobra.Command{
		Use:   "update TABLE KEY=VALUE... CHANGES",
		Short: "Change some columns of a row, which need not exist",
		Long: `Change some columns of a row, which need not exist. CHANGES is one argument, with any of:

  SET path = value, ...    a value may use + - size(x) if_absent(x, y) concat(list, list)
  REMOVE path, ...
  ADD path value, ...      to a number, list, set or map
  DISCARD path [...], ...  members of a set, or keys of a map`,
		Example: `  henge update users id=ada "SET city = 'London' REMOVE fax ADD tags set('admin')"` + "\n" +
			`  henge update stock id=tea 'SET count = count - 2' --if 'count >= 2' --return new`,
		Args: takes(3, -1),
	})
	w.registerTTL()
	w.build = func(c *call, table *tabledef.Table, args []string) (*hengev1.TransactItem, error) {
		last := len(args) - 1
		changes, err := syntax.ParseUpdate(args[last], table)
		if err != nil {
			return nil, fmt.Errorf("the changes (the last argument), %w", err)
		}
		key, err := c.parseRow(table, rowjson.Plain, args[:last])
		if err != nil {
			return nil, err
		}
		condition, err := parseCondition("if", w.condition, table)
		return client.UpdateItem(&hengev1.UpdateRequest{
			Keyspace: table.GetKeyspace(), Table: table.GetName(), Key: key.Proto(), Changes: changes,
			Condition: condition, Consistency: w.level, Returning: w.returning, Options: w.options(),
		}), err
	}
	return w
}
