package serve

import (
	"fmt"
	"net/netip"
	"slices"

	"github.com/hengedb/henge/services/storage"
)

const (
	// portStep separates the ports of one service's instances.
	portStep = 10
	// maxNodes keeps the storage nodes' ports below 8000.
	maxNodes = 50
)

// layout is the names, addresses and directories of `henge up`. It is the same in both modes.
type layout struct {
	host netip.Addr
	// tiers holds the instances of each service, in the order of services.
	tiers [][]instance
}

func newLayout(host netip.Addr, dir directory, nodes int, budget budget) layout {
	// A wildcard host opens the public ports alone. The others only talk among themselves.
	l := layout{host: host}
	for _, service := range services {
		tier := make([]instance, 1)
		if service == &storageService {
			tier = make([]instance, nodes)
		}
		for n := range tier {
			name := instanceName(service, n+1)
			i := instance{
				service: service, name: name, dir: dir.of(name),
				host: reachable(host), port: service.port + portStep*uint16(n),
				datacenter: storage.DefaultDatacenter, rack: storage.DefaultRack, budget: budget,
			}
			if service != &etcdService {
				i.etcd = []string{l.etcdAddress()}
			}
			if service == &gatewayService {
				// The gateway's usual HTTP port speaks for the whole cluster.
				i.host, i.httpPort = host, i.port+2
			}
			tier[n] = i
		}
		l.tiers = append(l.tiers, tier)
	}
	return l
}

func instanceName(service *service, number int) string {
	return fmt.Sprintf("%s-%d", service.name, number)
}

func (l layout) grpcAddress() string { return hostPort(l.host, gatewayService.port) }
func (l layout) httpAddress() string { return hostPort(l.host, gatewayService.port+1) }
func (l layout) etcdAddress() string { return hostPort(reachable(l.host), etcdService.port) }

// listeners returns every TCP address that the cluster binds.
func (l layout) listeners(processes bool) []string {
	addresses := []string{l.grpcAddress(), l.httpAddress(), l.etcdAddress()}
	for _, i := range l.instances() {
		if i.service == &storageService {
			addresses = append(addresses, i.gossipAddress())
		}
		if processes {
			addresses = append(addresses, i.address(), i.httpAddress())
		}
	}
	return addresses
}

func (l layout) instances() []instance { return slices.Concat(l.tiers...) }
