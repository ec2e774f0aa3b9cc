// Package connection holds the flags that every command which talks to a cluster shares.
package connection

import (
	"cmp"
	"errors"
	"net"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
)

const (
	defaultHost = "127.0.0.1"
	defaultPort = "7400"
)

// Flags says which cluster to ask, how, and how to print its answers.
type Flags struct {
	// Addr is a comma-separated list of gateways.
	Addr     string
	Keyspace string
	JSON     bool
	level    level
	cost     bool
	trace    bool
	security security
}

// Register adds the flags to cmd and to every command under it.
func (f *Flags) Register(cmd *cobra.Command) {
	flags := cmd.PersistentFlags()
	flags.StringVar(&f.Addr, "addr", cmp.Or(os.Getenv("HENGE_ADDR"), net.JoinHostPort(defaultHost, defaultPort)),
		"gateways to connect to, as `host[:port],...`; HENGE_ADDR sets the default")
	flags.Var(&f.level, "consistency", "how many replicas must answer: "+levelNames)
	flags.StringVar(&f.Keyspace, "keyspace", "main", "the keyspace that tables belong to")
	flags.BoolVar(&f.JSON, "json", false, "print JSON")
	flags.BoolVar(&f.cost, "cost", false, "afterwards, print the read and write units that the command consumed, on standard error")
	flags.BoolVar(&f.trace, "trace", false, "trace the command's requests, and print the link to Jaeger on standard error")
	f.security.register(flags)
}

// Dial returns a client of the gateways.
func (f *Flags) Dial(options ...client.Option) (*client.Client, error) {
	secured, err := f.security.options()
	if err != nil {
		return nil, err
	}
	return client.Dial(f.addresses(), append(secured, options...)...)
}

// Consistency returns the level that was asked for.
func (f *Flags) Consistency() hengev1.Consistency {
	return f.level.consistency()
}

func (f *Flags) addresses() []string {
	var addresses []string
	for address := range strings.SplitSeq(f.Addr, ",") {
		if address = strings.TrimSpace(address); address != "" {
			addresses = append(addresses, withPort(address))
		}
	}
	return addresses
}

// withPort completes a bare host. Anything malformed is left for the client to report.
func withPort(address string) string {
	host := strings.Trim(address, "[]")
	if !strings.Contains(host, ":") || net.ParseIP(host) != nil {
		return net.JoinHostPort(host, defaultPort)
	}
	return address
}

const (
	levelNames  = "any, one, two, three, quorum, all, serial, local_one, local_quorum or each_quorum"
	levelPrefix = "CONSISTENCY_"
)

// level is a consistency level as a flag.
type level hengev1.Consistency

func (l *level) consistency() hengev1.Consistency {
	return cmp.Or(hengev1.Consistency(*l), hengev1.Consistency_CONSISTENCY_QUORUM)
}

func (l *level) String() string {
	return strings.ToLower(strings.TrimPrefix(l.consistency().String(), levelPrefix))
}

func (l *level) Set(name string) error {
	number := hengev1.Consistency_value[levelPrefix+strings.ToUpper(name)]
	if number == 0 {
		return errors.New("use " + levelNames)
	}
	*l = level(number)
	return nil
}

func (*level) Type() string { return "level" }
