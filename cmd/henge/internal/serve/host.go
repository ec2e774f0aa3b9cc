package serve

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"strings"
	"syscall"
	"time"
)

// resolver is the part of net.Resolver that turns a name or a literal into addresses.
type resolver interface {
	LookupNetIP(ctx context.Context, network, host string) ([]netip.Addr, error)
}

// resolveHost returns the address to bind for --host. Binding that address, and not the name, means
// that the address which was checked is the one that is used.
func resolveHost(ctx context.Context, names resolver, host string, anyAddress bool) (netip.Addr, error) {
	if _, _, err := net.SplitHostPort(host); err == nil || host == "" {
		return netip.Addr{}, fmt.Errorf("--host takes an address without a port, such as 127.0.0.1, not %q", host)
	}
	addresses, err := names.LookupNetIP(ctx, "ip", strings.Trim(host, "[]"))
	if err != nil {
		return netip.Addr{}, fmt.Errorf("--host: %w", err)
	}
	for i, address := range addresses {
		addresses[i] = address.Unmap()
		if !addresses[i].IsLoopback() && !anyAddress {
			return netip.Addr{}, fmt.Errorf("refusing to listen on %s, which is not a loopback address, without TLS and users. "+
				"Set them up with `henge init --hosts NAME`, and start again in that directory or with --secrets; "+
				"or pass --insecure if all who can reach the address may read and change the data", host)
		}
	}
	return addresses[max(0, slices.IndexFunc(addresses, netip.Addr.Is4))], nil
}

// reachable returns an address at which this machine reaches a listener on host.
func reachable(host netip.Addr) netip.Addr {
	if host.IsUnspecified() {
		return netip.AddrFrom4([4]byte{127, 0, 0, 1})
	}
	return host
}

func hostPort(host netip.Addr, port uint16) string {
	return netip.AddrPortFrom(host, port).String()
}

// listen gives a process that has just been killed a moment to let go of the port.
func listen(address string) (net.Listener, error) {
	deadline := time.Now().Add(time.Second)
	for {
		listener, err := net.Listen("tcp", address)
		switch {
		case errors.Is(err, syscall.EADDRNOTAVAIL):
			return nil, fmt.Errorf("cannot listen on %s, which is not an address of this machine", address)
		case !errors.Is(err, syscall.EADDRINUSE):
			return listener, err
		case time.Now().After(deadline):
			return nil, fmt.Errorf("%s is already in use, perhaps by another Henge; stop that, or choose another --host or, for a single service, --port (or --dynamodb-port or --cql-port, if it is one of those)", address)
		}
		time.Sleep(20 * time.Millisecond)
	}
}

// checkFree finds a port that is in use before anything is written to disk.
func checkFree(addresses []string) error {
	for _, address := range addresses {
		listener, err := listen(address)
		if err != nil {
			return err
		}
		listener.Close()
	}
	return nil
}
