package serve

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hengedb/henge/pkg/secrets"
)

type upFlags struct {
	process              processFlags
	dir                  string
	nodes, datacenters   int
	processes, noRestart bool
	tuning               tuning
}

func upCommand() *cobra.Command {
	var f upFlags
	command := &cobra.Command{
		Use:   "up",
		Short: "Run a whole cluster on this machine",
		Long: "Run a whole, durable cluster on this machine: a gateway, a router, storage nodes, a repair service,\n" +
			"a metering service and etcd, with a keyspace named main. Ctrl-C or SIGTERM drains and stops it.",
		Example: "  henge up\n  henge up --host 127.0.0.2 --dir second --processes\n  henge up --dir wide --datacenters 2",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			switch {
			case command.Flags().Changed("nodes") && (f.nodes < 1 || f.nodes > maxNodes):
				return fmt.Errorf("--nodes must be from 1 to %d, not %d", maxNodes, f.nodes)
			case command.Flags().Changed("datacenters") && (f.datacenters < 1 || f.datacenters > maxDatacenters):
				return fmt.Errorf("--datacenters must be from 1 to %d, not %d", maxDatacenters, f.datacenters)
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
	flags.IntVar(&f.nodes, "nodes", 0, fmt.Sprintf("how many storage nodes in each datacenter (default %d, or as many as --dir has)", defaultNodes))
	flags.IntVar(&f.datacenters, "datacenters", 0, "how many datacenters, each with a gateway and a router (default 1, or as many as --dir has)")
	flags.BoolVar(&f.processes, "processes", false, "run each service as its own process, with its id in DIR/run/NAME.pid")
	flags.BoolVar(&f.noRestart, "no-restart", false, "with --processes, leave a process dead instead of restarting it after "+restartAfter.String())
	f.process.register(flags)
	for _, service := range services {
		if service.tune != nil {
			service.tune(&f.tuning, flags)
		}
	}
	return command
}

func up(command *cobra.Command, f upFlags) (err error) {
	ctx := command.Context()
	p, err := newProcess(ctx, f.process, secrets.Needs{Gateway: true, Storage: true}, command.ErrOrStderr())
	if err != nil {
		return err
	}
	defer p.close()

	// Every refusal comes before the first write to the directory.
	dir := directory(f.dir)
	shape, err := dir.shape(f.nodes, f.datacenters)
	if err != nil {
		return err
	}
	layout := newLayout(p.host, dir, shape, f.tuning)
	if err := p.checkMarks(dir, layout); err != nil {
		return err
	}
	if err := checkFree(layout.listeners(f.processes)); err != nil {
		return err
	}
	lock, err := dir.claim(shape)
	if err != nil {
		return err
	}
	defer lock.Close()
	if err := p.mark(f.dir); err != nil {
		return err
	}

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
	http, err := p.serveHTTP(layout.httpAddress(), mode.metrics(), p.console(layout.of(&gatewayService)[0]))
	if err != nil {
		return err
	}
	defer http.Close()

	cluster := &cluster{process: p, mode: mode}
	defer func() {
		http.Stopping()
		err = errors.Join(err, cluster.stop())
	}()
	if err := cluster.start(ctx, layout, shape); err != nil {
		return unlessInterrupted(ctx, err)
	}
	if err := cluster.bootstrap(ctx, layout, shape); err != nil {
		return unlessInterrupted(ctx, err)
	}
	if err := dir.record(shape.joined()); err != nil {
		return err
	}
	http.Serving(cluster.ready)
	fmt.Fprint(command.OutOrStdout(), greeting(layout, shape, cluster, f.dir))
	<-ctx.Done()
	return nil
}

func greeting(l layout, shape shape, c *cluster, dir string) string {
	var text strings.Builder
	text.WriteString("Henge is ready.\n")
	gateways := l.of(&gatewayService)
	text.WriteString(c.process.consoleLine(gateways[0], "  Console   %s\n", l.httpAddress()))
	for _, i := range gateways {
		switch fmt.Fprintf(&text, "  gRPC      %s", i.address()); {
		case len(gateways) == 1:
			text.WriteString("\n")
		case shape.founded(gateways[0].datacenter) && !shape.founded(i.datacenter):
			fmt.Fprintf(&text, " (%s, to which main is being copied; `henge status` shows it)\n", i.datacenter)
		default:
			fmt.Fprintf(&text, " (%s)\n", i.datacenter)
		}
	}
	for _, i := range gateways {
		if address := i.dynamoAddress(); address != "" {
			fmt.Fprintf(&text, "  DynamoDB  %s://%s\n", c.process.scheme(), address)
		}
	}
	for _, i := range gateways {
		if address := i.cqlAddress(); address != "" {
			fmt.Fprintf(&text, "  CQL       %s\n", address)
		}
	}
	fmt.Fprintf(&text, "  HTTP      %s://%s (/readyz, /metrics)\n", c.process.scheme(), l.httpAddress())
	if k := c.process.keyring; k != nil {
		fmt.Fprintf(&text, "  Secrets   %s (TLS for %s)\n", k.Dir, strings.Join(secrets.Hosts(k.Certificates()[secrets.DoorFile]), ", "))
	}
	fmt.Fprintf(&text, "  Data      %s (keyspace main; storage nodes: %d", dir, len(c.nodes()))
	if len(c.missing) > 0 {
		fmt.Fprintf(&text, ", without %s, whose data is gone or damaged", strings.Join(c.missing, " and "))
	}
	text.WriteString(")\nStop it with Ctrl-C.\n")
	return text.String()
}
