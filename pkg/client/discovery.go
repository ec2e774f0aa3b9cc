package client

import (
	"context"
	"net"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/hengedb/henge/pkg/lifecycle"
)

const (
	defaultLookupInterval = 5 * time.Second
	// shortestLookup is the pause while calls find no gateway up.
	shortestLookup = 100 * time.Millisecond
	// lookupTime lets a resolver try a second server.
	lookupTime = 10 * time.Second
	// maxPerName bounds the connections for one name.
	maxPerName = 256
)

// WithResolver sets what looks up host names, and how often. The default is the system's, every 5 seconds.
func WithResolver(resolver *net.Resolver, every time.Duration) Option {
	return func(c *Client) { c.resolver, c.lookupInterval = resolver, every }
}

// name is an address whose host is a DNS name. Each of that's IP addresses is a gateway.
type name struct {
	address string
	// wanted hurries the next lookup.
	wanted chan struct{}

	// The client's lock guards the rest. found is as of the last lookup that succeeded, and failure of the last.
	looked  bool
	found   []string
	failure error
}

func isName(address string) bool {
	host, _, _ := net.SplitHostPort(address)
	_, err := netip.ParseAddr(host)
	return err != nil && host != "" && !strings.EqualFold(host, "localhost")
}

// follow adds a gateway for each address that the name comes to have, until the client closes.
func (c *Client) follow(n *name) {
	host, port, _ := net.SplitHostPort(n.address)
	for c.life.Err() == nil {
		ctx, cancel := context.WithTimeout(c.life, lookupTime)
		hosts, err := c.resolver.LookupHost(ctx, host)
		cancel()

		c.mu.Lock()
		if n.looked, n.failure = true, err; err == nil {
			slices.Sort(hosts)
			n.found = nil
			for _, ip := range hosts[:min(len(hosts), maxPerName)] {
				n.found = append(n.found, net.JoinHostPort(ip, port))
			}
		}
		for _, endpoint := range n.found {
			if !slices.ContainsFunc(c.known(), func(g *gateway) bool { return g.name == n && g.endpoint == endpoint }) {
				c.add(&gateway{address: n.address, endpoint: endpoint, name: n})
			}
		}
		c.mu.Unlock()
		c.noteChange()
		c.rest(shortestLookup, c.lookupInterval, n.wanted)
	}
}

// known returns the gateways, up or down. The slice is never changed.
func (c *Client) known() []*gateway { return *c.gateways.Load() }

// add needs the lock.
func (c *Client) add(g *gateway) {
	g.wanted = make(chan struct{}, 1)
	c.gateways.Store(new(append(slices.Clip(c.known()), g)))
	c.running.Go(func() { c.maintain(g) })
}

// forget drops a gateway that is down, if its name no longer has it. One that still answers is kept,
// so that no wrong answer from DNS costs a client its cluster.
func (c *Client) forget(g *gateway) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if g.name == nil || slices.Contains(g.name.found, g.endpoint) {
		return false
	}
	c.gateways.Store(new(slices.DeleteFunc(slices.Clone(c.known()), func(other *gateway) bool { return other == g })))
	return true
}

// noteChange lets calls begin once one gateway is up, or there is nothing left to try.
func (c *Client) noteChange() {
	c.mu.Lock()
	defer c.mu.Unlock()
	untried := slices.ContainsFunc(c.names, func(n *name) bool { return !n.looked }) ||
		slices.ContainsFunc(c.known(), func(g *gateway) bool { return g.failure.Load() == nil })
	if !untried || slices.ContainsFunc(c.known(), func(g *gateway) bool { return g.session.Load() != nil }) {
		c.markConnected()
	}
}

// rest waits for the longer pause, or for the shorter one if a call is waiting.
func (c *Client) rest(shortest, longest time.Duration, wanted <-chan struct{}) {
	lifecycle.Sleep(c.life, shortest)
	select {
	case <-wanted:
	case <-time.After(longest):
	case <-c.life.Done():
	}
}

func hurry(wanted chan<- struct{}) {
	select {
	case wanted <- struct{}{}:
	default:
	}
}

// hurryLookups returns why one of the names could not be looked up, if one could not.
func (c *Client) hurryLookups() (failure error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, n := range c.names {
		if hurry(n.wanted); n.failure != nil {
			failure = n.failure
		}
	}
	return failure
}
