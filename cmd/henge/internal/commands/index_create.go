package commands

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/hengedb/henge/cmd/henge/internal/connection"
	"github.com/hengedb/henge/cmd/henge/internal/indexdef"
	"github.com/hengedb/henge/cmd/henge/internal/tabledef"
	"github.com/hengedb/henge/pkg/api/hengev1"
)

// creation has what `index create` and `view create` share.
type creation struct {
	indexdef.Flags
	noWait bool
}

func (n *creation) register(cmd *cobra.Command) {
	n.Register(cmd)
	cmd.Flags().BoolVar(&n.noWait, "no-wait", false, "return at once, while it is built from the table's rows")
}

func createIndexCommand(flags *connection.Flags) *cobra.Command {
	var create creation
	var local bool
	cmd := &cobra.Command{
		Use:   "create TABLE NAME",
		Short: "Add an index while the table serves",
		Long: "Add an index while the table serves, and wait until it is built. Without capacity of its own, it draws on its table's.\n" +
			"On an ordered table it is global, unless it is --local. On a tunable table it is local, and has one --key and no other flags.",
		Example: "  henge index create films by_director --key director:text --sort year --descending year\n" +
			"  henge index create films by_rating --local --sort rating:number --keys-only\n" +
			"  henge index create films by_genre --key 'values(genres):list<text>'",
		Args: takes(2, 2),
		RunE: onTable(flags, func(c *call, table *tabledef.Table, args []string) error {
			kind := hengev1.IndexKind_INDEX_KIND_UNSPECIFIED
			if local {
				kind = hengev1.IndexKind_INDEX_KIND_LOCAL
			}
			index, err := create.Index(table, args[0], kind)
			if err != nil {
				return err
			}
			return create.run(c, table, index)
		}),
	}
	create.register(cmd)
	cmd.Flags().BoolVar(&local, "local", false, "keep it beside its rows; on an ordered table it then has the table's partition key, and takes --sort alone")
	return cmd
}

func createViewCommand(flags *connection.Flags) *cobra.Command {
	var create creation
	var where optionalFlag
	cmd := &cobra.Command{
		Use:     "create TABLE NAME",
		Short:   "Add a view of an ordered table, which is read as a table is",
		Example: "  henge view create films best --key year --sort rating:number --descending rating --where 'rating >= 8'",
		Args:    takes(2, 2),
		RunE: onTable(flags, func(c *call, table *tabledef.Table, args []string) error {
			view, err := create.Index(table, args[0], hengev1.IndexKind_INDEX_KIND_VIEW)
			if err != nil {
				return err
			}
			// The view's keys give types to undeclared attributes, and so to the values that those are compared with.
			typed, err := table.Declaring(view)
			if err != nil {
				return err
			}
			if view.Where, err = parseCondition("where", where, typed); err != nil {
				return err
			}
			return create.run(c, table, view)
		}),
	}
	create.register(cmd)
	cmd.Flags().Var(&where, "where", "have only the rows that meet a `condition`, such as \"rating >= 8\"")
	return cmd
}

func (n *creation) run(c *call, table *tabledef.Table, index *hengev1.Index) error {
	created, err := c.client.Schema().CreateIndex(c.ctx, &hengev1.CreateIndexRequest{Keyspace: c.Keyspace, Table: table.GetName(), Index: index})
	if err != nil {
		return err
	}
	if n.noWait {
		return c.report(created, sentence("%s is being built; `henge index list %s` shows how far it is", indexdef.Title(index), table.GetName()))
	}
	built, summary, err := c.awaitBuilt(table.GetName(), index)
	if err != nil {
		return err
	}
	return c.report(&hengev1.CreateIndexResponse{Table: built}, sentence("%s", summary))
}

// awaitBuilt returns the table once the index can be read, and a line on what building that took.
func (c *call) awaitBuilt(name string, index *hengev1.Index) (built *hengev1.Table, summary string, _ error) {
	title, status := indexdef.Title(index), &hengev1.IndexStatus{}
	err := c.follow(fmt.Sprintf("The cluster goes on building %s; `henge index list %s` shows how far it is.", title, name), func() (string, error) {
		table, err := tabledef.Describe(c.ctx, c.client.Schema(), c.Keyspace, name)
		if err != nil {
			return "", err
		}
		current, err := table.Index(index.GetName())
		if built, status = table.Table, current.GetStatus(); err != nil || !status.GetBuilding() {
			return "", err
		}
		return fmt.Sprintf("building %s %s, %s read", title, bar(status.GetProgress()), countRows(int64(status.GetRowsRead()))), nil
	})
	line := fmt.Sprintf("created %s: %s read, %s left out", title, countRows(int64(status.GetRowsRead())), humanize.Comma(int64(status.GetRowsSkipped())))
	if status.GetRowsSkipped() > 0 {
		line += " for a key that is of another type, empty or too large"
	}
	return built, line, err
}

func bar(done float64) string {
	const width = 20
	done = min(max(done, 0), 1)
	return fmt.Sprintf("[%-*s] %d%%", width, strings.Repeat("=", int(done*width)), int(100*done))
}
