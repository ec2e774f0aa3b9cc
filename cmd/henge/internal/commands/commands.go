// Package commands holds the commands that use a running cluster: its status, nodes, schema, rows, capacity and users.
package commands

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/hengedb/henge/cmd/henge/internal/connection"
	"github.com/hengedb/henge/cmd/henge/internal/paced"
	"github.com/hengedb/henge/cmd/henge/internal/tabledef"
	"github.com/hengedb/henge/cmd/henge/internal/terminal"
	"github.com/hengedb/henge/pkg/client"
)

// All returns the commands, for a root on which flags are registered.
func All(flags *connection.Flags) []*cobra.Command {
	return []*cobra.Command{
		statusCommand(flags), nodeCommand(flags), keyspaceCommand(flags), tableCommand(flags), indexCommand(flags), viewCommand(flags),
		newGet().command(flags), newPut().command(flags), newUpdate().command(flags), newDelete().command(flags), transactCommand(flags),
		newQuery().command(flags), newScan().command(flags), tailCommand(flags), importCommand(flags), exportCommand(flags),
		backupCommand(flags), restoreCommand(flags),
		explainCommand(flags), capacityCommand(flags), usageCommand(flags), keyCommand(flags),
		userCommand(flags), roleCommand(flags), grantCommand(flags), revokeCommand(flags), whoAmICommand(flags),
	}
}

// call is one run of a command.
type call struct {
	*connection.Flags
	ctx    context.Context
	client *client.Client
	in     io.Reader
	// out takes results, and errOut everything else.
	out, errOut io.Writer
}

// connected makes a command's action of a function that needs a client.
func connected(flags *connection.Flags, run func(c *call, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		db, err := flags.Dial()
		if err != nil {
			return err
		}
		defer db.Close()
		ctx, report := flags.Observe(cmd.Context(), cmd.ErrOrStderr())
		defer report()
		c := &call{Flags: flags, ctx: ctx, client: db, in: cmd.InOrStdin(), out: cmd.OutOrStdout(), errOut: cmd.ErrOrStderr()}
		switch err := run(c, args); {
		case err == nil:
			return nil
		case c.ctx.Err() != nil:
			return errors.New("interrupted")
		default:
			return escapedError{err}
		}
	}
}

// onTable does the same for a command whose first argument is a table.
func onTable(flags *connection.Flags, run func(c *call, table *tabledef.Table, args []string) error) func(*cobra.Command, []string) error {
	return connected(flags, func(c *call, args []string) error {
		table, err := tabledef.Describe(c.ctx, c.client.Schema(), c.Keyspace, args[0])
		if err != nil {
			return err
		}
		return run(c, table, args[1:])
	})
}

// group returns a command that only has subcommands. Without an action of its own, cobra would
// answer a mistyped subcommand with help and success.
func group(use, short string, subcommands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
	cmd.AddCommand(subcommands...)
	return cmd
}

// takes checks the number of arguments; most is -1 for any number.
func takes(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || most >= 0 && len(args) > most {
			return fmt.Errorf("wrong number of arguments; usage: %s", cmd.UseLine())
		}
		return nil
	}
}

// escapedError is safe to print, whatever stored text its message quotes.
type escapedError struct{ error }

func (e escapedError) Error() string { return terminal.Escape(e.error.Error()) }

func (e escapedError) Unwrap() error { return e.error }

// paced is for a command that slows down to a table's capacity. It tells note when it first has to.
func (c *call) paced(note func(format string, args ...any)) *paced.Client {
	return paced.New(c.client, func(throttle error) { note("going on at the pace that is allowed: %v", throttle) })
}
