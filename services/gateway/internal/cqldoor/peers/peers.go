// Package peers shows drivers the gateways as Cassandra's nodes, so that they balance and fail over among them.
package peers

import (
	"cmp"
	"context"
	"log/slog"
	"net/netip"
	"slices"
	"sync/atomic"

	"github.com/google/uuid"
	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/link"
)

// Drivers ignore a node without a datacenter or a rack. These are also a storage node's defaults.
const defaultDatacenter, rack = "datacenter1", "rack1"

// Peer is a gateway's CQL door.
type Peer struct {
	Address          netip.AddrPort
	Datacenter, Rack string
	// HostID follows from the address, so it outlives the process.
	HostID uuid.UUID
}

func peerAt(address netip.AddrPort, datacenter string) Peer {
	address = netip.AddrPortFrom(address.Addr().Unmap().WithZone(""), address.Port())
	return Peer{address, cmp.Or(datacenter, defaultDatacenter), rack, uuid.NewSHA1(uuid.NameSpaceURL, []byte("henge-cql://"+address.String()))}
}

// Peers is one gateway's view. It is safe for concurrent use.
type Peers struct {
	self   Peer
	others atomic.Pointer[[]Peer]
}

// New takes the address at which clients reach this gateway. If its host is unspecified, the others never learn of it.
func New(address netip.AddrPort, datacenter string) *Peers {
	p := &Peers{self: peerAt(address, datacenter)}
	p.others.Store(new([]Peer))
	return p
}

// Local returns this gateway, as it is known to a client whose connection has that local address.
func (p *Peers) Local(connection netip.AddrPort) Peer {
	if p.self.Address.Addr().IsUnspecified() {
		return peerAt(connection, p.self.Datacenter)
	}
	return p.self
}

// Others returns those that etcd last listed, in a fixed order. The slice must not be changed.
func (p *Peers) Others() []Peer { return *p.others.Load() }

// Announce keeps this gateway listed until ctx ends.
func (p *Peers) Announce(ctx context.Context, etcd *clientv3.Client, log *slog.Logger) {
	if !p.self.Address.Addr().IsUnspecified() {
		catalog.CQLGateways.Announce(ctx, etcd, log, catalog.Instance{Endpoint: link.Endpoint{Address: p.self.Address.String()}, Datacenter: p.self.Datacenter})
	}
}

// Follow keeps Others up to date until ctx ends, and then tells of each that has come or gone.
func (p *Peers) Follow(ctx context.Context, etcd *clientv3.Client, log *slog.Logger, changed func(peer Peer, came bool)) {
	catalog.CQLGateways.Watch(ctx, etcd, log, func(listed []catalog.Instance) {
		var now []Peer
		for _, instance := range listed {
			// A loopback address means nothing to a client that has come from another machine.
			address, err := netip.ParseAddrPort(instance.Address)
			if err == nil && address != p.self.Address && (!address.Addr().IsLoopback() || p.self.Address.Addr().IsLoopback()) {
				now = append(now, peerAt(address, instance.Datacenter))
			}
		}
		before := *p.others.Swap(&now)
		for _, peer := range before {
			if !slices.Contains(now, peer) {
				changed(peer, false)
			}
		}
		for _, peer := range now {
			if !slices.Contains(before, peer) {
				changed(peer, true)
			}
		}
	})
}

// SharesHost reports whether a gateway that is still there has that IP address.
func (p *Peers) SharesHost(host netip.Addr) bool {
	return p.self.Address.Addr() == host || slices.ContainsFunc(p.Others(), func(other Peer) bool { return other.Address.Addr() == host })
}
