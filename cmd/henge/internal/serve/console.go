package serve

import (
	"fmt"
	"net/http"
	"net/netip"

	"github.com/spf13/pflag"

	"github.com/hengedb/henge/cmd/henge/internal/console"
)

// consoleKeyVariable takes the key from `henge up --processes`, which serves the console, to its gateways.
const consoleKeyVariable = "HENGE_SUPERVISOR_CONSOLE_KEY"

// consoleFlags sets up a gateway's web console.
type consoleFlags struct {
	off   bool
	hosts string
}

func (f *consoleFlags) register(flags *pflag.FlagSet) {
	flags.StringVar(&f.hosts, "console-hosts", "", "the host `names`, with commas between, by which browsers may know a console without TLS, beside localhost and --host")
	flags.BoolVar(&f.off, "no-console", false, "do not serve the web console on the HTTP port")
}

func (i instance) hasConsole() bool { return i.service.name == "gateway" && !i.tuning.console.off }

// console returns that of a gateway, or nil.
func (p *process) console(i instance) http.Handler {
	if !i.hasConsole() {
		return nil
	}
	hosts := commaList(i.tuning.console.hosts)
	config := console.Config{Gateway: hostPort(reachable(i.host), i.port), Key: p.consoleKey, Hosts: append(hosts, p.flags.hostName)}
	if p.keyring != nil {
		config.TLS = p.keyring.Dir.ClientTLS
	}
	return console.New(config)
}

// consoleLine is for a greeting. It has an address that a browser on this machine can open.
func (p *process) consoleLine(i instance, format, httpAddress string) string {
	if !i.hasConsole() {
		return ""
	}
	bound := netip.MustParseAddrPort(httpAddress)
	return fmt.Sprintf(format, p.scheme()+"://"+hostPort(reachable(bound.Addr()), bound.Port()))
}
