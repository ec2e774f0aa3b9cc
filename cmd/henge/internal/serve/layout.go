package serve

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"

	"github.com/hengedb/henge/services/storage"
)

const (
	// portStep separates the ports of the storage nodes, and of the datacenters.
	portStep = 10
	// maxNodes keeps the storage nodes' ports below 8000.
	maxNodes = 50
	// The second datacenter's gateway and router have these ports.
	secondGatewayPort, secondRouterPort = 7450, 7455
	// maxDatacenters keeps those below the storage nodes'.
	maxDatacenters = 5
)

// layout is the names, addresses and directories of `henge up`. It is the same in both modes.
type layout struct {
	host netip.Addr
	// tiers holds the instances of each service that runs, in the order of services.
	tiers [][]instance
}

func newLayout(host netip.Addr, dir directory, shape shape, tuning tuning) layout {
	l := layout{host: host}
	for _, service := range services {
		datacenters := shape.datacenters()[:1]
		switch service {
		case &storageService:
			datacenters = shape.nodeDatacenters()
		case &gatewayService, &routerService:
			datacenters = shape.datacenters()
		case &meteringService:
			if tuning.unmetered {
				continue
			}
		}
		tier := make([]instance, len(datacenters))
		for n, datacenter := range datacenters {
			name := instanceName(service, n+1)
			// A wildcard host opens the public ports alone. The others only talk among themselves.
			i := instance{
				service: service, name: name, dir: dir.of(name), host: reachable(host), port: portOf(service, uint16(n)),
				datacenter: datacenter, rack: storage.DefaultRack, tuning: tuning,
			}
			if service != &etcdService {
				i.etcd = []string{l.etcdAddress()}
			}
			if service == &gatewayService {
				// The first gateway's usual HTTP port speaks for the whole cluster.
				i.host, i.httpPort = host, i.port+2
				if tuning.dynamo.port != 0 {
					i.tuning.dynamo.port += i.port - service.port
				}
				i.tuning.dynamo.backups = cmp.Or(tuning.dynamo.backups, dir.of("backups"))
				i.tuning.cql.shift(i.port - service.port)
				i.tuning.auditLog = auditPath(tuning.auditLog, dir, n+1)
			}
			tier[n] = i
		}
		l.tiers = append(l.tiers, tier)
	}
	return l
}

// portOf takes an instance's position among those of its service.
func portOf(service *service, n uint16) uint16 {
	switch {
	case n > 0 && service == &gatewayService:
		return secondGatewayPort + portStep*(n-1)
	case n > 0 && service == &routerService:
		return secondRouterPort + portStep*(n-1)
	default:
		return service.port + portStep*n
	}
}

func instanceName(service *service, number int) string {
	return fmt.Sprintf("%s-%d", service.name, number)
}

func (l layout) httpAddress() string { return hostPort(l.host, gatewayService.port+1) }
func (l layout) etcdAddress() string { return hostPort(reachable(l.host), etcdService.port) }

// listeners returns every TCP address that the cluster binds.
func (l layout) listeners(processes bool) (addresses []string) {
	for _, i := range slices.Backward(l.instances()) {
		if addresses = append(addresses, i.address()); i.service == &storageService {
			addresses = append(addresses, i.gossipAddress())
		}
		if i.dynamoAddress() != "" {
			addresses = append(addresses, i.dynamoAddress())
		}
		if i.cqlAddress() != "" {
			addresses = append(addresses, i.cqlAddress())
		}
		if processes {
			addresses = append(addresses, i.httpAddress())
		}
	}
	return append(addresses, l.httpAddress())
}

func (l layout) instances() []instance { return slices.Concat(l.tiers...) }

func (l layout) of(service *service) []instance {
	return slices.DeleteFunc(l.instances(), func(i instance) bool { return i.service != service })
}
