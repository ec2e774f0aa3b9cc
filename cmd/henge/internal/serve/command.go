package serve

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/hengedb/henge/cmd/henge/internal/supervisor"
)

// drainTimeout is how long a stopping service waits for the requests that it has begun.
const drainTimeout = 10 * time.Second

// Commands returns `up`, and a command for each service.
func Commands() []*cobra.Command {
	commands := []*cobra.Command{upCommand()}
	for _, service := range slices.Backward(services) {
		commands = append(commands, serviceCommand(service))
	}
	return commands
}

func serviceCommand(service *service) *cobra.Command {
	var (
		flags      processFlags
		settings   = instance{service: service}
		supervised bool
	)
	command := &cobra.Command{
		Use:   service.name,
		Short: service.summary,
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if supervised {
				supervisor.ExitWithSupervisor()
			}
			return runService(command, flags, settings)
		},
	}
	flags.register(command.Flags())
	settings.register(command.Flags())
	command.Flags().BoolVar(&supervised, "supervised", false, "exit when standard input closes")
	command.Flags().Lookup("supervised").Hidden = true
	return command
}

func runService(command *cobra.Command, flags processFlags, i instance) error {
	ctx := command.Context()
	p, err := newProcess(ctx, flags, i.service.needs, command.ErrOrStderr())
	if err != nil {
		return err
	}
	defer p.close()
	if err := i.complete(p.host); err != nil {
		return err
	}
	if i.service.hasDir {
		if err := p.checkMark(i.dir); err != nil {
			return err
		}
	}
	http, err := p.serveHTTP(i.httpAddress(), p.telemetry.Metrics())
	if err != nil {
		return err
	}
	defer http.Close()

	var etcd *clientv3.Client
	if i.service != &etcdService {
		log := p.log.With("instance", i.name)
		log.Info("starting", "etcd", strings.Join(i.etcd, ","))
		if etcd, err = p.dialEtcd(i, log); err != nil {
			return err
		}
		defer etcd.Close()
	}
	started, err := p.start(ctx, i, p.network(), etcd)
	if err != nil {
		return unlessInterrupted(ctx, err)
	}

	http.Serving(started.Ready)
	fmt.Fprintf(command.OutOrStdout(), "%s is serving on %s, with /readyz and /metrics at %s://%s\n", i.name, i.address(), p.scheme(), i.httpAddress())
	<-ctx.Done()

	http.Stopping()
	draining, cancel := context.WithTimeout(context.Background(), drainTimeout)
	defer cancel()
	return started.Stop(draining)
}
