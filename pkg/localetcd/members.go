package localetcd

import (
	"context"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.etcd.io/etcd/client/pkg/v3/transport"
	clientv3 "go.etcd.io/etcd/client/v3"
	"go.etcd.io/etcd/server/v3/embed"

	"github.com/hengedb/henge/pkg/lifecycle"
	"github.com/hengedb/henge/pkg/secrets"
)

const (
	// peerOffset leads from a member's port for clients to that for its peers.
	peerOffset = 2

	dialPatience  = 2 * time.Second
	rejoinTimeout = 10 * time.Second
	rejoinPause   = time.Second
)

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

func (m Members) peerURL(address string) (url.URL, error) {
	host, digits, _ := net.SplitHostPort(address)
	port, err := strconv.ParseUint(digits, 10, 16)
	if err != nil || host == "" {
		return url.URL{}, fmt.Errorf("a member of etcd is named by its host:port, not %q", address)
	}
	peer := url.URL{Scheme: "https", Host: net.JoinHostPort(host, fmt.Sprint(port+peerOffset))}
	if m.Secrets == "" {
		peer.Scheme = "http"
	}
	return peer, nil
}

func (m Members) check() error {
	for _, address := range m.All {
		if _, err := m.peerURL(address); err != nil {
			return err
		}
	}
	if !m.lone() && len(m.others()) != len(m.All)-1 {
		return fmt.Errorf("this member of etcd is %s, which must be listed once among %s", m.Self, m)
	}
	return nil
}

// configure follows check.
func (m Members) configure(c *embed.Config, listen string) error {
	var initial []string
	for _, address := range m.All {
		peer, _ := m.peerURL(address)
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
	bound, err := m.peerURL(listen)
	c.ListenPeerUrls = []url.URL{bound}
	return err
}

// underWay reports whether the others have founded the cluster, since only then does one open its port for clients.
func (m Members) underWay(ctx context.Context) bool {
	return slices.ContainsFunc(m.others(), func(address string) bool {
		conn, err := (&net.Dialer{Timeout: dialPatience}).DialContext(ctx, "tcp", address)
		if err == nil {
			conn.Close()
		}
		return err == nil
	})
}

// rejoin has the others take a member without data as a new one. Under its old id it might go back on a vote.
func rejoin(ctx context.Context, config Config, peer string) error {
	others, err := SecureClient(config.Members.others(), config.Credentials, config.Log)
	if err != nil {
		return err
	}
	defer others.Close()
	for last := ""; ; {
		err := replaceMember(ctx, others, peer)
		if err == nil {
			return awaitOthers(ctx, config)
		}
		if err.Error() != last {
			last = err.Error()
			config.Log.Info("this member of etcd has no data, and waits for the others to take it in", "error", err)
		}
		if !lifecycle.Sleep(ctx, rejoinPause) {
			return ctx.Err()
		}
	}
}

func replaceMember(ctx context.Context, others clientv3.Cluster, peer string) error {
	ctx, cancel := context.WithTimeout(ctx, rejoinTimeout)
	defer cancel()
	listed, err := others.MemberList(ctx)
	if err != nil {
		return err
	}
	for _, member := range listed.Members {
		if slices.Contains(member.PeerURLs, peer) {
			if _, err := others.MemberRemove(ctx, member.ID); err != nil {
				return err
			}
		}
	}
	_, err = others.MemberAdd(ctx, []string{peer})
	return err
}

// awaitOthers returns once each has applied the change, as a linearizable read shows. etcd takes the list of members from any one.
func awaitOthers(ctx context.Context, config Config) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	for _, address := range config.Members.others() {
		other, err := SecureClient([]string{address}, config.Credentials, config.Log)
		if err != nil {
			return err
		}
		_, err = other.MemberList(ctx)
		if other.Close(); err != nil {
			return err
		}
	}
	return nil
}
