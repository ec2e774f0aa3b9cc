//go:build linux

package processes

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/hengedb/henge/test/names"
	"github.com/hengedb/henge/test/program"
)

// fleet runs each service as its own processes, as an orchestrator would: it goes by /readyz alone, and
// lists the gateways under one DNS name.
type fleet struct {
	t               *testing.T
	host, dir, etcd string
	dns             *names.Server
	// members are etcd's, by port.
	members map[int]*program.Process
	// running has each service's instances, oldest first.
	running map[string][]*instance
	started map[string]int
	ports   int
}

type instance struct {
	*program.Process
	name, host string
	port       int
	args       []string
}

func (i *instance) http() string { return fmt.Sprint(i.host, ":", i.port+1) }

func newFleet(t *testing.T) *fleet {
	f := &fleet{t: t, host: program.ClaimHost(t), dir: t.TempDir(), dns: names.Start(t), running: map[string][]*instance{}, started: map[string]int{}}
	f.etcd = fmt.Sprintf("%[1]s:7300,%[1]s:7310,%[1]s:7320", f.host)
	f.members = map[int]*program.Process{}
	for _, port := range []int{7300, 7310, 7320} {
		f.members[port] = program.Start(t, nil, "etcd", "--name", fmt.Sprint("etcd-", port), "--host", f.host, "--port", strconv.Itoa(port), "--members", f.etcd)
	}
	for port, member := range f.members {
		member.AwaitReady(fmt.Sprint(f.host, ":", port+1))
	}
	return f
}

// add returns once the new instance is ready.
func (f *fleet) add(service string) *instance {
	f.started[service]++
	f.ports += 10
	i := &instance{name: fmt.Sprint(service, "-", f.started[service]), host: f.host, port: 7500 + f.ports}
	switch service {
	case "gateway":
		i.host, i.port = program.ClaimHost(f.t), 7400
	case "router":
		i.args = []string{"--plan-interval", slowed(200 * time.Millisecond).String()}
	case "repair":
		i.args = []string{"--repair-interval", max(2*time.Second, slowed(500*time.Millisecond)).String()}
	case "storage":
		i.args = []string{"--dir", filepath.Join(f.dir, i.name)}
	}
	i.args = append([]string{service, "--name", i.name, "--host", i.host, "--port", strconv.Itoa(i.port), "--etcd", f.etcd}, i.args...)
	f.running[service] = append(f.running[service], i)
	f.start(i)
	f.publish()
	return i
}

func (f *fleet) start(i *instance) {
	i.Process = program.Start(f.t, nil, i.args...)
	i.AwaitReady(i.http())
}

func (f *fleet) signalEtcd(signal syscall.Signal) {
	for _, member := range f.members {
		member.Signal(signal)
	}
}

func (f *fleet) publish() {
	var hosts []string
	for _, gateway := range f.running["gateway"] {
		hosts = append(hosts, gateway.host)
	}
	f.dns.Set(hosts...)
}

func (f *fleet) removeOldest(service string) {
	f.running[service][0].Terminate()
	f.running[service] = slices.Delete(f.running[service], 0, 1)
	f.publish()
}

func (f *fleet) restartInTurn(service string) {
	for _, i := range f.running[service] {
		i.Terminate()
		f.start(i)
	}
}

// metric sums an instance's series whose names match.
func (f *fleet) metric(i *instance, name string) float64 {
	return program.Scrape(f.t, i.http()).Sum(name)
}
