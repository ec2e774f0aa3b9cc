// Package gossip gives every storage node a view of which others are alive, without etcd and
// without a link to each.
package gossip

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"slices"
	"strconv"
	"time"

	"github.com/hashicorp/memberlist"

	"github.com/hengedb/henge/pkg/catalog"
)

const (
	rejoinInterval = time.Second
	dialTimeout    = time.Second
	leaveTimeout   = 200 * time.Millisecond
)

// Config says who gossips, and where.
type Config struct {
	Log     *slog.Logger
	Cluster string
	Node    uint64
	// Listen is bound for both UDP and TCP. AdvertiseHost is where others reach that port.
	Listen, AdvertiseHost string
	// Key, if it is set, encrypts all that is sent, and whatever comes without it is dropped.
	Key []byte
}

// Member is this node's part in the gossip.
type Member struct {
	list *memberlist.Memberlist
}

// Start begins to listen.
func Start(config Config) (*Member, error) {
	bind, err := net.ResolveTCPAddr("tcp", config.Listen)
	if err != nil {
		return nil, err
	}
	advertise, err := net.ResolveIPAddr("ip", config.AdvertiseHost)
	if err != nil {
		return nil, err
	}
	if bind.IP == nil {
		return nil, fmt.Errorf("the gossip address %q needs a host", config.Listen)
	}

	c := memberlist.DefaultLANConfig()
	c.Name, c.Label = nameOf(config.Node), config.Cluster
	c.BindAddr, c.BindPort, c.AdvertisePort = bind.IP.String(), bind.Port, bind.Port
	if !advertise.IP.IsUnspecified() {
		c.AdvertiseAddr = advertise.IP.String()
	}
	c.SecretKey, c.GossipVerifyIncoming, c.GossipVerifyOutgoing = config.Key, true, true
	c.TCPTimeout = dialTimeout
	// Ids are never shared, so a dead node's name at a new address is that node.
	c.DeadNodeReclaimTime = time.Nanosecond
	c.Logger = slog.NewLogLogger(config.Log.Handler(), slog.LevelDebug)
	list, err := memberlist.Create(c)
	if err != nil {
		return nil, fmt.Errorf("gossip on %s: %w", config.Listen, err)
	}
	return &Member{list}, nil
}

func nameOf(node uint64) string { return strconv.FormatUint(node, 16) }

// Address is where others reach this member.
func (m *Member) Address() string { return m.list.LocalNode().Address() }

// Alive returns the ids of the nodes that are not known to be dead, this one included.
func (m *Member) Alive() []uint64 {
	var alive []uint64
	for _, member := range m.list.Members() {
		if id, err := strconv.ParseUint(member.Name, 16, 64); err == nil {
			alive = append(alive, id)
		}
	}
	return alive
}

// KeepJoined greets the catalog's nodes that are not alive, in turn, until ctx ends. That joins the
// gossip at the start, and heals it after a partition.
func (m *Member) KeepJoined(ctx context.Context, cache *catalog.Cache) {
	for turn := 0; ; turn++ {
		snapshot, superseded := cache.Watch()
		alive := m.Alive()
		var missing []string
		for _, node := range snapshot.Nodes {
			if !slices.Contains(alive, node.Id) {
				missing = append(missing, node.GossipAddress)
			}
		}
		if len(missing) > 0 {
			_, _ = m.list.Join(missing[turn%len(missing):][:1]) // It may well be down.
		}
		select {
		case <-ctx.Done():
			return
		case <-superseded:
		case <-time.After(rejoinInterval):
		}
	}
}

// Stop tells the others that this node is leaving, as far as it can in a moment.
func (m *Member) Stop() error {
	_ = m.list.Leave(leaveTimeout)
	return m.list.Shutdown()
}
