package link

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/hengedb/henge/pkg/api/clusterv1"
)

// InProcess is a Network of direct calls. Its addresses are only names, and it binds nothing.
type InProcess struct {
	mu    sync.Mutex
	ports map[Endpoint]*port
}

// NewInProcess returns a network with no listeners.
func NewInProcess() *InProcess {
	return &InProcess{ports: map[Endpoint]*port{}}
}

// Listen implements Network.
func (n *InProcess) Listen(endpoint Endpoint, handler Handler) (Listener, error) {
	p := n.port(endpoint)
	if !p.gate.CompareAndSwap(nil, newGate(handler)) {
		return nil, fmt.Errorf("listen on %s: address already in use", endpoint.Address)
	}
	return p, nil
}

// Dial implements Network.
func (n *InProcess) Dial(endpoint Endpoint) Link { return n.port(endpoint) }

func (n *InProcess) port(endpoint Endpoint) *port {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.ports[endpoint] == nil {
		n.ports[endpoint] = &port{address: endpoint.Address}
	}
	return n.ports[endpoint]
}

// port is both ends of an endpoint's links.
type port struct {
	address string
	// gate is nil while nothing listens.
	gate atomic.Pointer[gate]
}

func (p *port) Start(ctx context.Context, request *clusterv1.Request, done Done) {
	done = done.OrIgnore()
	if g := p.gate.Load(); g != nil {
		g.Start(ctx, request, done)
	} else {
		done(nil, errDown)
	}
}

func (p *port) Up() bool        { return p.gate.Load() != nil }
func (p *port) Close()          {}
func (p *port) Address() string { return p.address }

func (p *port) Drain(ctx context.Context) {
	if g := p.gate.Swap(nil); g != nil {
		g.drain(ctx)
	}
}
