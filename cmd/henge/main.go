// Henge is a distributed database. This one program runs its services and talks to them.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/hengedb/henge/cmd/henge/internal/bench"
	"github.com/hengedb/henge/cmd/henge/internal/commands"
	"github.com/hengedb/henge/cmd/henge/internal/completion"
	"github.com/hengedb/henge/cmd/henge/internal/connection"
	"github.com/hengedb/henge/cmd/henge/internal/serve"
	"github.com/hengedb/henge/cmd/henge/internal/setup"
	"github.com/hengedb/henge/cmd/henge/internal/supervisor"
	"github.com/hengedb/henge/cmd/henge/internal/version"
)

func main() {
	if err := rootCommand().ExecuteContext(untilSignal()); err != nil {
		fmt.Fprintf(os.Stderr, "%s%v\n", supervisor.ErrorPrefix, err)
		os.Exit(serve.ExitStatus(err))
	}
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "henge",
		Short:         "Henge is a distributed database. Start with `henge up`.",
		Version:       version.String(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(func(command *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, command.CommandPath())
	})
	var flags connection.Flags
	flags.Register(root)

	cobra.EnableCommandSorting = false
	servers := serve.Commands()
	setups := setup.Commands()
	addGroup(root, "Run a cluster:", servers)
	addGroup(root, "Secure a cluster:", setups)
	addGroup(root, "Use a cluster:", append(commands.All(&flags), bench.Command(&flags)))
	root.AddCommand(version.Command())
	for _, server := range servers {
		if withoutClientFlags(server); server.Name() == "repair" {
			server.AddCommand(commands.RepairRun(&flags))
		}
	}
	for _, command := range setups {
		withoutClientFlags(command)
		for _, subcommand := range command.Commands() {
			withoutClientFlags(subcommand)
		}
	}
	completion.Register(root, &flags)
	return root
}

func addGroup(root *cobra.Command, title string, members []*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, command := range members {
		command.GroupID = title
		root.AddCommand(command)
	}
}

// withoutClientFlags hides the root's flags from a server's help, and refuses them: `henge up --addr`
// must not seem to have worked.
func withoutClientFlags(server *cobra.Command) {
	root := server.Root()
	server.SetHelpFunc(func(command *cobra.Command, args []string) {
		root.PersistentFlags().VisitAll(func(flag *pflag.Flag) { flag.Hidden = command == server })
		root.HelpFunc()(command, args)
	})
	server.PreRunE = func(command *cobra.Command, _ []string) (err error) {
		root.PersistentFlags().VisitAll(func(flag *pflag.Flag) {
			if flag.Changed {
				err = fmt.Errorf("--%s is for commands that use a cluster; see `%s --help`", flag.Name, command.CommandPath())
			}
		})
		return err
	}
}

// untilSignal returns a context that ends at SIGINT or SIGTERM. A second signal kills the process.
func untilSignal() context.Context {
	ctx, restoreSignals := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, func() {
		// Under make or timeout(1), one signal to the process group arrives twice.
		time.Sleep(250 * time.Millisecond)
		restoreSignals()
	})
	return ctx
}
