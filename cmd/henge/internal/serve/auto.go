package serve

import (
	"fmt"
	"net"
	"net/netip"
	"os"
	"slices"
)

// auto is for replicas that share one command line, as a Compose service's do.
const auto = "auto"

func (i *instance) resolveAuto() error {
	if i.name == auto {
		machine, err := os.Hostname()
		if err != nil {
			return fmt.Errorf("--name auto: %w", err)
		}
		i.name = i.service.name + "-" + machine
	}
	if i.advertise != auto {
		return nil
	}
	own := i.host
	if own.IsUnspecified() {
		addresses, err := net.InterfaceAddrs()
		if err == nil {
			own, err = onlyAddress(addresses)
		}
		if err != nil {
			return fmt.Errorf("--advertise auto: %w", err)
		}
	}
	i.advertise = own.String()
	return nil
}

// onlyAddress prefers IPv4, and does not guess between networks.
func onlyAddress(all []net.Addr) (netip.Addr, error) {
	var usable []netip.Addr
	for _, address := range all {
		if prefix, err := netip.ParsePrefix(address.String()); err == nil && prefix.Addr().IsGlobalUnicast() {
			usable = append(usable, prefix.Addr())
		}
	}
	if slices.ContainsFunc(usable, netip.Addr.Is4) {
		usable = slices.DeleteFunc(usable, netip.Addr.Is6)
	}
	if len(usable) != 1 {
		return netip.Addr{}, fmt.Errorf("this machine has %d addresses that others might reach, %v; name one", len(usable), usable)
	}
	return usable[0], nil
}
