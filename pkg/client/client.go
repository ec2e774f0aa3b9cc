// Package client is the Go client for Henge's gRPC API. It balances over several gateways, fails
// over between them, and retries what is safe to retry.
//
// Every error of its own is a *fault.Error. A write that fails changed nothing, unless its reason is
// fault.OutcomeUnknown. The client never changes a request, and keeps none after its call returns.
package client

import (
	"context"
	"crypto/rand"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hengedb/henge/pkg/fault"
)

// Client is safe for concurrent use, and is fastest when a program shares one.
type Client struct {
	patience patience
	security security
	stamper  stamper
	turn     atomic.Uint64

	// addresses are as they were given, and names are those among them that are looked up.
	addresses      []string
	names          []*name
	resolver       *net.Resolver
	lookupInterval time.Duration
	// mu is held to replace the gateways.
	mu       sync.Mutex
	gateways atomic.Pointer[[]*gateway]

	// connected is closed once one gateway is up, or each has been tried.
	connected     chan struct{}
	markConnected func()
	life          context.Context
	end           context.CancelFunc
	running       sync.WaitGroup
}

// Option changes a default.
type Option func(*Client)

// WithRetryBudget sets how long after a call begins it may still be retried. The default is 10
// seconds, and 0 turns retries off.
func WithRetryBudget(budget time.Duration) Option {
	return func(c *Client) { c.patience.budget = budget }
}

// WithOutageBudget sets the part of the retry budget that goes to failures which seldom pass
// quickly: too few replicas, no gateway listening, and no metering service. The default is 400 milliseconds.
func WithOutageBudget(budget time.Duration) Option {
	return func(c *Client) { c.patience.outage = budget }
}

// Dial returns a client of the gateways at the addresses, each a host:port. A DNS name stands for all
// its addresses, as they change. It connects in the background, so it is the first call that reports a cluster out of reach.
func Dial(addresses []string, options ...Option) (*Client, error) {
	if len(addresses) == 0 {
		return nil, fault.New(fault.InvalidRequest, "no address was given; name a gateway, such as 127.0.0.1:7400")
	}
	c := &Client{
		patience: defaultPatience, stamper: stamper{idPrefix: rand.Text()}, connected: make(chan struct{}),
		addresses: slices.Clone(addresses), resolver: net.DefaultResolver, lookupInterval: defaultLookupInterval,
	}
	for _, option := range options {
		option(c)
	}
	for _, address := range addresses {
		if _, port, err := net.SplitHostPort(address); err != nil || port == "" {
			return nil, fault.New(fault.InvalidRequest, "%q is not an address; write host:port, such as 127.0.0.1:7400", address)
		}
	}
	if err := c.security.complete(addresses); err != nil {
		return nil, err
	}

	c.life, c.end = context.WithCancel(context.Background())
	c.markConnected = sync.OnceFunc(func() { close(c.connected) })
	c.gateways.Store(new([]*gateway))
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, address := range addresses {
		if !isName(address) {
			c.add(&gateway{address: address, endpoint: address})
			continue
		}
		n := &name{address: address, wanted: make(chan struct{}, 1)}
		c.names = append(c.names, n)
		c.running.Go(func() { c.follow(n) })
	}
	return c, nil
}

// Close fails the calls in flight and releases the connections.
func (c *Client) Close() error {
	c.end()
	c.running.Wait()
	return nil
}
