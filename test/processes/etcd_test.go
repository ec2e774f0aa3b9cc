//go:build linux

package processes

import (
	"fmt"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.etcd.io/etcd/server/v3/embed"

	"github.com/hengedb/henge/test/program"
)

// etcdMemberVariable makes this test program a member of etcd. It holds a host and the member's number.
const etcdMemberVariable = "TEST_ETCD_MEMBER"

// Member n listens on these plus n.
const etcdMembers, etcdClientPort, etcdPeerPort = 3, 7300, 7310

// startEtcd returns the members' addresses, as --etcd takes them.
func startEtcd(t *testing.T, host string) string {
	self, err := os.Executable()
	require.NoError(t, err)
	var members []*program.Process
	var addresses []string
	for n := range etcdMembers {
		members = append(members, program.StartOther(t, self, t.TempDir(), []string{fmt.Sprint(etcdMemberVariable, "=", host, " ", n)}))
		addresses = append(addresses, fmt.Sprint(host, ":", etcdClientPort+n))
	}
	for n, member := range members {
		member.AwaitPage(addresses[n], "/health")
	}
	return strings.Join(addresses, ",")
}

// runEtcdMember serves from the working directory until the process is killed.
func runEtcdMember(setting string) {
	var host string
	var member int
	if _, err := fmt.Sscan(setting, &host, &member); err != nil {
		panic(err)
	}
	urls := func(port int) []url.URL { return []url.URL{{Scheme: "http", Host: fmt.Sprint(host, ":", port)}} }
	var peers []string
	for n := range etcdMembers {
		peers = append(peers, fmt.Sprint(n, "=", &urls(etcdPeerPort + n)[0]))
	}
	config := embed.NewConfig()
	config.Name, config.Dir, config.InitialCluster, config.LogLevel = fmt.Sprint(member), "data", strings.Join(peers, ","), "error"
	config.ListenClientUrls, config.AdvertiseClientUrls = urls(etcdClientPort+member), urls(etcdClientPort+member)
	config.ListenPeerUrls, config.AdvertisePeerUrls = urls(etcdPeerPort+member), urls(etcdPeerPort+member)
	server, err := embed.StartEtcd(config)
	if err == nil {
		err = <-server.Err()
	}
	panic(err)
}
