package serve

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"
)

const defaultNodes = 3

type upFlags struct {
	process              processFlags
	dir                  string
	nodes                int
	processes, noRestart bool
	budget               budget
}

func upCommand() *cobra.Command {
	var f upFlags
	command := &cobra.Command{
		Use:   "up",
		Short: "Run a whole cluster on this machine",
		Long: "Run a whole, durable cluster on this machine: a gateway, a router, storage nodes and etcd,\n" +
			"with a keyspace named main. Ctrl-C or SIGTERM drains and stops it.",
		Example: "  henge up\n  henge up --host 127.0.0.2 --dir second --processes",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			switch {
			case command.Flags().Changed("nodes") && (f.nodes < 1 || f.nodes > maxNodes):
				return fmt.Errorf("--nodes must be from 1 to %d, not %d", maxNodes, f.nodes)
			case f.noRestart && !f.processes:
				return errors.New("--no-restart needs --processes")
			case f.dir == "":
				return errors.New("--dir cannot be empty")
			}
			return up(command, f)
		},
	}
	flags := command.Flags()
	flags.StringVar(&f.dir, "dir", defaultDir, "the data directory")
	flags.IntVar(&f.nodes, "nodes", 0, fmt.Sprintf("how many storage nodes (default %d, or as many as --dir has)", defaultNodes))
	flags.BoolVar(&f.processes, "processes", false, "run each service as its own process, with its id in DIR/run/NAME.pid")
	flags.BoolVar(&f.noRestart, "no-restart", false, "with --processes, leave a process dead instead of restarting it after "+restartAfter.String())
	f.process.register(flags)
	f.budget.register(flags)
	return command
}

func up(command *cobra.Command, f upFlags) (err error) {
	ctx := command.Context()
	p, err := newProcess(ctx, f.process, command.ErrOrStderr())
	if err != nil {
		return err
	}
	defer p.close()

	// Every refusal comes before the first write to the directory.
	dir := directory(f.dir)
	nodes, err := dir.nodes(f.nodes)
	if err != nil {
		return err
	}
	layout := newLayout(p.host, dir, nodes, f.budget)
	if err := checkFree(layout.listeners(f.processes)); err != nil {
		return err
	}
	lock, err := dir.claim(nodes)
	if err != nil {
		return err
	}
	defer lock.Close()

	var mode mode
	if f.processes {
		mode, err = inProcesses(p, layout, dir.runDir(), !f.noRestart, command.ErrOrStderr())
	} else {
		mode, err = inOneProcess(p, layout)
	}
	if err != nil {
		return err
	}
	defer mode.close()
	http, err := p.serveHTTP(layout.httpAddress(), mode.metrics())
	if err != nil {
		return err
	}
	defer http.Close()

	cluster := &cluster{mode: mode}
	defer func() {
		http.Stopping()
		err = errors.Join(err, cluster.stop())
	}()
	if err := cluster.start(ctx, layout, p.log); err != nil {
		return unlessInterrupted(ctx, err)
	}
	if err := bootstrap(ctx, layout, cluster.nodes()); err != nil {
		return unlessInterrupted(ctx, err)
	}
	http.Serving(cluster.ready)
	running := strconv.Itoa(len(cluster.nodes()))
	if len(cluster.nodes()) < nodes {
		running += fmt.Sprintf(" of %d, since the others' data is gone", nodes)
	}
	fmt.Fprintf(command.OutOrStdout(), greeting, layout.grpcAddress(), layout.httpAddress(), f.dir, running)
	<-ctx.Done()
	return nil
}

const greeting = `Henge is ready.
  gRPC  %s
  HTTP  http://%s (/readyz, /metrics)
  Data  %s (keyspace main; storage nodes: %s)
Stop it with Ctrl-C.
`
