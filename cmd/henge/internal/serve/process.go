package serve

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/netip"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/spf13/pflag"
	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/hengedb/henge/cmd/henge/internal/admin"
	"github.com/hengedb/henge/cmd/henge/internal/telemetry"
	"github.com/hengedb/henge/pkg/link"
)

// processFlags are the flags of every command that serves.
type processFlags struct {
	hostName            string
	insecure, profiles  bool
	logLevel, logFormat string
}

func (f *processFlags) register(flags *pflag.FlagSet) {
	flags.StringVar(&f.hostName, "host", "127.0.0.1", "the `address` that every listener binds")
	flags.BoolVar(&f.insecure, "insecure", false, "allow a --host that is not loopback, although there are no credentials or TLS")
	flags.StringVar(&f.logLevel, "log-level", "info", "debug, info, warn or error")
	flags.StringVar(&f.logFormat, "log-format", "text", "text or json")
	flags.BoolVar(&f.profiles, "pprof", false, "serve CPU and heap profiles at /debug/pprof/ on the HTTP port")
}

// args passes the flags on to a child, which has a --host of its own.
func (f processFlags) args() []string {
	return []string{
		"--log-level", f.logLevel, "--log-format", f.logFormat,
		fmt.Sprint("--insecure=", f.insecure), fmt.Sprint("--pprof=", f.profiles),
	}
}

// process is what the instances in one process share.
type process struct {
	flags     processFlags
	host      netip.Addr
	log       *slog.Logger
	telemetry *telemetry.Telemetry
}

// newProcess checks the flags. It binds and writes nothing.
func newProcess(ctx context.Context, flags processFlags, logs io.Writer) (*process, error) {
	log, err := telemetry.NewLogger(logs, flags.logLevel, flags.logFormat)
	if err != nil {
		return nil, err
	}
	host, err := resolveHost(ctx, net.DefaultResolver, flags.hostName, flags.insecure)
	if err != nil {
		return nil, err
	}
	return &process{flags: flags, host: host, log: log, telemetry: telemetry.New(log)}, nil
}

func (p *process) close() { p.telemetry.Close() }

func (p *process) serveHTTP(address string, metrics prometheus.Gatherer) (*admin.Server, error) {
	listener, err := listen(address)
	if err != nil {
		return nil, err
	}
	return admin.Start(listener, admin.Config{HostName: p.flags.hostName, Metrics: metrics, Profiles: p.flags.profiles, Log: p.log}), nil
}

// start runs an instance in this process.
func (p *process) start(ctx context.Context, i instance, network link.Network, etcd *clientv3.Client) (running, error) {
	env, err := p.telemetry.Env(i.service.name, i.name)
	if err != nil {
		return nil, err
	}
	if i.service.essential {
		raiseHeapFloor()
	}
	return i.service.start(ctx, i, wiring{env: env, network: network, etcd: etcd})
}

// unlessInterrupted drops the error of a start that a signal cut short, which is an orderly stop.
func unlessInterrupted(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return nil
	}
	return err
}
