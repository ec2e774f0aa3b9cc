package commands

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/hengedb/henge/cmd/henge/internal/rowjson"
	"github.com/hengedb/henge/cmd/henge/internal/script"
	"github.com/hengedb/henge/cmd/henge/internal/tabledef"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
)

var itemKinds = map[string]func() *write{"put": newPut, "update": newUpdate, "delete": newDelete, "check": newCheck}

// tables holds definitions by keyspace and name, so that each is fetched once.
type tables map[[2]string]*tabledef.Table

func (c *call) parseItems(lines []script.Line) ([]*hengev1.TransactItem, error) {
	var items []*hengev1.TransactItem
	known := tables{}
	for _, line := range lines {
		item, err := c.parseItem(line.Words, known)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", line.Number, err)
		}
		items = append(items, item)
	}
	return items, nil
}

func (c *call) parseItem(words []string, known tables) (*hengev1.TransactItem, error) {
	kind, found := itemKinds[words[0]]
	if !found {
		return nil, fmt.Errorf("a line starts with put, update, delete or check, not %.40q", words[0])
	}
	w := kind()
	keyspace := w.cmd.Flags().String("keyspace", c.Keyspace, "")
	if err := w.cmd.ParseFlags(words[1:]); errors.Is(err, pflag.ErrHelp) {
		// Passed on, this error would make the command print its help and succeed.
		return nil, errors.New("an item takes no --help")
	} else if err != nil {
		return nil, err
	}
	args := w.cmd.Flags().Args()
	if err := cmp.Or(w.cmd.ValidateArgs(args), w.cmd.ValidateFlagGroups()); err != nil {
		return nil, err
	}
	if slices.Contains(args[1:], "-") {
		return nil, errors.New("an item cannot read standard input; write its JSON in quotes")
	}

	name := [2]string{*keyspace, args[0]}
	if known[name] == nil {
		table, err := tabledef.Describe(c.ctx, c.client.Schema(), *keyspace, args[0])
		if err != nil {
			return nil, err
		}
		known[name] = table
	}
	return w.build(c, known[name], args[1:])
}

func newCheck() *write {
	w := newWrite(&cobra.Command{Use: "check TABLE KEY=VALUE... --if CONDITION", Args: takes(2, -1)})
	w.build = func(c *call, table *tabledef.Table, args []string) (*hengev1.TransactItem, error) {
		if !w.condition.set {
			return nil, errors.New("a check needs --if")
		}
		key, err := c.parseRow(table, rowjson.Plain, args)
		if err != nil {
			return nil, err
		}
		condition, err := parseCondition("if", w.condition, table)
		return client.CheckItem(&hengev1.Check{Keyspace: table.GetKeyspace(), Table: table.GetName(), Key: key.Proto(), Condition: condition}), err
	}
	return w
}
