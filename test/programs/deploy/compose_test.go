//go:build programs

package deploy

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	gocql "github.com/apache/cassandra-gocql-driver/v2"
	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/test/program"
)

// hengeServices is in an order in which they can stop.
var hengeServices = []string{"gateway", "metering", "repair", "storage", "router", "etcd"}

func TestComposePublishesOnlyOnLoopbackAndLetsServicesScale(t *testing.T) {
	services := renderCompose(t)
	require.Subset(t, slices.Collect(maps.Keys(services)), append([]string{"jaeger", "prometheus"}, hengeServices...))
	for name, service := range services {
		require.Regexp(t, `^[a-z/]+:[\w.-]+$`, service.Image, "an image has a tag, and no registry")
		for _, port := range service.Ports {
			require.Equal(t, "127.0.0.1", port.HostIP, name)
		}
		if slices.Contains(hengeServices, name) {
			require.Empty(t, service.Ports, "replicas of %s could not share a port", name)
			require.Empty(t, service.ContainerName, "nor a name")
		}
	}
}

func TestComposeRunsScalesAndKeepsItsData(t *testing.T) {
	services := renderCompose(t, "GATEWAY_SCALE=2", "ROUTER_SCALE=2", "REPAIR_SCALE=2", "METERING_SCALE=2", "TRACE_RATIO=1")
	p := &project{t: t, network: newNetwork(t), services: services, volumes: t.TempDir(), containers: map[string][]*container{}}
	traced := receiveTraces(t, p.network.join("jaeger"))
	all := append([]string{"proxy"}, hengeServices...)
	up := func() {
		for _, name := range all {
			p.up(name)
		}
		for _, name := range all {
			p.awaitHealth(name)
		}
	}

	up()
	proxy := p.containers["proxy"][0].address
	u := user{t, []string{"HENGE_ADDR=" + proxy}}
	u.write()
	checkOtherDoors(t, proxy)

	p.add("storage")
	addresses := u.awaitNodes("storage-1", "storage-2", "storage-3", "storage-4")
	p.up("prometheus")
	checkPrometheus(t, p.containers["prometheus"][0], 2+2+2+2+4+1)
	program.Eventually(t, "storage's spans reach Jaeger's port", traced.Load)

	// The container to remove is the one that is no longer healthy.
	u.must("node", "decommission", "storage-2")
	for _, c := range p.containers["storage"] {
		c.await("only storage-2 is unhealthy", func() bool { return p.healthy("storage", c) == (c.address != addresses["storage-2"]) })
	}

	identity := read(t, p.volumes, "storage", "storage-4", "identity.json")
	for _, name := range hengeServices {
		p.down(name)
	}
	up()
	u.awaitNodes("storage-1", "storage-3", "storage-4")
	u.read()
	require.Equal(t, identity, read(t, p.volumes, "storage", "storage-4", "identity.json"))
}

// receiveTraces takes Jaeger's place, and tells whether a storage node has sent it spans.
func receiveTraces(t *testing.T, host string) *atomic.Bool {
	var traced atomic.Bool
	listener, err := net.Listen("tcp", host+":4318")
	require.NoError(t, err)
	server := &http.Server{Handler: http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if spans, _ := io.ReadAll(r.Body); r.URL.Path == "/v1/traces" && bytes.Contains(spans, []byte("henge-storage")) {
			traced.Store(true)
		}
	})}
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { server.Close() })
	return &traced
}

func checkOtherDoors(t *testing.T, proxy string) {
	code, page := program.Get(proxy+":7401", "/")
	require.Equal(t, http.StatusOK, code)
	require.Contains(t, page, "<html", "the console")

	// As another container would name it.
	request, err := http.NewRequest(http.MethodPost, "http://"+proxy+":8000", strings.NewReader("{}"))
	require.NoError(t, err)
	request.Host = "proxy:8000"
	request.Header = http.Header{"X-Amz-Target": {"DynamoDB_20120810.ListTables"}, "Content-Type": {"application/x-amz-json-1.0"}}
	response, err := (&http.Client{Transport: &http.Transport{DisableKeepAlives: true}, Timeout: program.Patience}).Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	listed, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	require.Contains(t, string(listed), `"TableNames"`)

	cluster := gocql.NewCluster(proxy)
	cluster.Timeout, cluster.ConnectTimeout = program.Patience, program.Patience
	cluster.Dialer = published{proxy}
	session, err := cluster.CreateSession()
	require.NoError(t, err)
	defer session.Close()
	var height int
	require.NoError(t, session.Query("SELECT height FROM main.stones WHERE name = 'Heel'").Scan(&height))
	require.Equal(t, 5, height)
}

// published leads the host's loopback, which the gateways advertise, to the proxy, as Docker does.
type published struct{ proxy string }

func (p published) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	return new(net.Dialer).DialContext(ctx, network, strings.Replace(address, "127.0.0.1:", p.proxy+":", 1))
}

func checkPrometheus(t *testing.T, c *container, targets int) {
	address := c.address + ":9090"
	for query, want := range map[string]int{`sum(up)`: targets, `count(henge_storage_disk_full)`: 4} {
		c.await(fmt.Sprint(query, " is ", want), func() bool {
			_, answer := program.Get(address, "/api/v1/query?query="+url.QueryEscape(query))
			return strings.Contains(answer, fmt.Sprintf(`,"%d"]`, want))
		})
	}
	_, rules := program.Get(address, "/api/v1/rules")
	require.Contains(t, rules, `"type":"alerting"`)
}
