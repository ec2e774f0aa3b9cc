package localetcd

import (
	"fmt"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"go.etcd.io/etcd/client/pkg/v3/transport"
	"go.etcd.io/etcd/server/v3/embed"

	"github.com/hengedb/henge/pkg/secrets"
)

// These lead from a member's port for clients to that for its peers, and to one that is open only while it has no data.
const peerOffset, emptyOffset = 2, 3

// Members makes a Server one of several. They are fixed at the first start.
type Members struct {
	// All has the address for clients of each, as host:port. Self is one of them.
	All  []string
	Self string
	// Secrets has the certificate that they show each other. Without it they talk in the clear.
	Secrets secrets.Dir
}

func (m Members) lone() bool { return len(m.All) == 0 }

// String is the same for the same members, in any order.
func (m Members) String() string { return strings.Join(slices.Sorted(slices.Values(m.All)), ",") }

func (m Members) others() []string {
	return slices.DeleteFunc(slices.Clone(m.All), func(address string) bool { return address == m.Self })
}

func (m Members) peerURL(address string) url.URL {
	peer := url.URL{Scheme: "https", Host: shifted(address, peerOffset)}
	if m.Secrets == "" {
		peer.Scheme = "http"
	}
	return peer
}

// shifted returns a later port of the same host, or "" unless it is given a host:port.
func shifted(address string, offset uint64) string {
	host, digits, _ := net.SplitHostPort(address)
	port, err := strconv.ParseUint(digits, 10, 16)
	if err != nil || host == "" {
		return ""
	}
	return net.JoinHostPort(host, fmt.Sprint(port+offset))
}

func (m Members) check() error {
	for _, address := range m.All {
		if shifted(address, 0) == "" {
			return fmt.Errorf("a member of etcd is named by its host:port, not %q", address)
		}
	}
	if !m.lone() && len(m.others()) != len(m.All)-1 {
		return fmt.Errorf("this member of etcd is %s, which must be listed once among %s", m.Self, m)
	}
	return nil
}

// configure follows check.
func (m Members) configure(c *embed.Config, listen string) {
	var initial []string
	for _, address := range m.All {
		peer := m.peerURL(address)
		if initial = append(initial, address+"="+peer.String()); address == m.Self {
			c.AdvertisePeerUrls = []url.URL{peer}
		}
	}
	c.Name, c.InitialCluster = m.Self, strings.Join(initial, ",")
	c.AdvertiseClientUrls = []url.URL{{Scheme: c.AdvertisePeerUrls[0].Scheme, Host: m.Self}}
	if d := m.Secrets; d != "" {
		// As on Henge's own links, a peer is known by the name in its certificate, and not by its address.
		c.TlsMinVersion, c.PeerTLSInfo = "TLS1.3", transport.TLSInfo{
			CertFile: d.Path(secrets.ServiceFile), KeyFile: d.Path(secrets.ServiceKeyFile), TrustedCAFile: d.Path(secrets.CAFile),
			ClientCertAuth: true, SkipClientSANVerify: true, ServerName: secrets.ClusterName, AllowedHostnames: []string{secrets.ClusterName},
		}
	}
	c.ListenPeerUrls = []url.URL{m.peerURL(listen)}
}
