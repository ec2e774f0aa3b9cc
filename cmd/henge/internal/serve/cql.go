package serve

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"net/netip"

	"github.com/spf13/pflag"

	"github.com/hengedb/henge/services/gateway"
)

// cqlOffset takes a gateway's usual port to Cassandra's usual one, 9042.
const cqlOffset = 1642

// cqlFlags sets up a gateway's door for Cassandra's protocol.
type cqlFlags struct {
	off bool
	// A zero port follows the gateway's own.
	port      uint16
	advertise advertised
}

func (f *cqlFlags) register(flags *pflag.FlagSet) {
	flags.Uint16Var(&f.port, "cql-port", 0, fmt.Sprintf("the `port` for CQL (default that for gRPC plus %d)", cqlOffset))
	flags.Var(&f.advertise, "cql-advertise", "the IP `address`, with or without a port, at which CQL's drivers reach a gateway (default where it listens)")
	flags.BoolVar(&f.off, "no-cql", false, "do not serve CQL")
}

// shift moves the ports that were given, for a gateway of `henge up` beside the first.
func (f *cqlFlags) shift(by uint16) {
	if f.port != 0 {
		f.port += by
	}
	if f.advertise.Port() != 0 {
		f.advertise.AddrPort = netip.AddrPortFrom(f.advertise.Addr(), f.advertise.Port()+by)
	}
}

// cqlAddress is empty unless the instance serves CQL.
func (i instance) cqlAddress() string {
	if i.service.name != "gateway" || i.tuning.cql.off {
		return ""
	}
	return hostPort(i.host, cmp.Or(i.tuning.cql.port, i.port+cqlOffset))
}

func (i instance) checkCQL() error {
	if i.cqlAddress() != "" && i.tuning.cql.port == 0 && i.port > math.MaxUint16-cqlOffset {
		return fmt.Errorf("--port %d leaves no room for CQL's, which is %d more; give --cql-port or --no-cql", i.port, cqlOffset)
	}
	return nil
}

func (i instance) cqlConfig() gateway.CQL {
	return gateway.CQL{Listen: i.cqlAddress(), Advertise: i.tuning.cql.advertise.AddrPort}
}

// advertised is a flag that may be empty, or have no port. The protocol has no place for a host's name.
type advertised struct{ netip.AddrPort }

func (*advertised) Type() string { return "address" }

func (a *advertised) String() string {
	switch {
	case !a.IsValid():
		return ""
	case a.Port() == 0:
		return a.Addr().String()
	default:
		return a.AddrPort.String()
	}
}

func (a *advertised) Set(text string) error {
	address, err := netip.ParseAddrPort(text)
	if err != nil {
		host, _ := netip.ParseAddr(text)
		address = netip.AddrPortFrom(host, 0)
	}
	if text != "" && (!address.IsValid() || address.Addr().IsUnspecified()) {
		return errors.New("use an IP address that clients can reach, such as 10.0.0.5 or 10.0.0.5:9042")
	}
	a.AddrPort = address
	return nil
}
