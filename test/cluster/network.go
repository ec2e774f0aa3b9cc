package cluster

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/link"
)

// What a link reports of a request that did not arrive, and of one whose reply did not.
var (
	ErrRefused = fault.New(fault.Unavailable, "the test's network did not carry the request")
	ErrLost    = fault.New(fault.OutcomeUnknown, "the test's network lost the reply")
)

// Network lets a test cut and tamper with the links between services, which it knows by name.
type Network struct {
	base link.Network

	mu        sync.RWMutex
	names     map[string]string // By address.
	cut       map[[2]string]bool
	intercept Interceptor
}

// Message is a request on its way.
type Message struct {
	From, To string
	Request  *clusterv1.Request
	// Done answers the sender, and is called once. For a one-way request it does nothing.
	Done link.Done
	// Deliver hands the request to its receiver, any number of times, and passes on any answer.
	Deliver func(link.Done)
}

// Interceptor decides what becomes of a message. It must not block.
type Interceptor func(Message)

func newNetwork(base link.Network) *Network {
	return &Network{base: base, names: map[string]string{}, cut: map[[2]string]bool{}}
}

// Cut makes the link from one service to another go down.
func (n *Network) Cut(from, to string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.cut[[2]string{from, to}] = true
}

// Intercept passes every request over a link that is not cut to interceptor.
func (n *Network) Intercept(interceptor Interceptor) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.intercept = interceptor
}

// Heal undoes Cut and Intercept.
func (n *Network) Heal() {
	n.mu.Lock()
	defer n.mu.Unlock()
	clear(n.cut)
	n.intercept = nil
}

// host is one run of a service, as a link.Network.
type host struct {
	network *Network
	name    string
	// dead silences the service at once, before it can be stopped.
	dead atomic.Bool
}

func (n *Network) join(name string) *host { return &host{network: n, name: name} }

func (h *host) Listen(endpoint link.Endpoint, handler link.Handler) (link.Listener, error) {
	listener, err := h.network.base.Listen(endpoint, mortal{h, handler})
	if err == nil {
		h.network.mu.Lock()
		defer h.network.mu.Unlock()
		h.network.names[listener.Address()] = h.name
	}
	return listener, err
}

func (h *host) Dial(endpoint link.Endpoint) link.Link {
	return &wire{Link: h.network.base.Dial(endpoint), from: h, address: endpoint.Address}
}

type mortal struct {
	host    *host
	handler link.Handler
}

func (m mortal) Start(ctx context.Context, request *clusterv1.Request, done link.Done) {
	done = done.OrIgnore()
	if m.host.dead.Load() {
		done(nil, ErrRefused)
		return
	}
	m.handler.Start(ctx, request, func(response *clusterv1.Response, err error) {
		if m.host.dead.Load() {
			response, err = nil, ErrLost
		}
		done(response, err)
	})
}

type wire struct {
	link.Link
	from    *host
	address string
}

func (w *wire) route() (to string, open bool, interceptor Interceptor) {
	n := w.from.network
	n.mu.RLock()
	defer n.mu.RUnlock()
	to = n.names[w.address]
	return to, !n.cut[[2]string{w.from.name, to}] && !w.from.dead.Load(), n.intercept
}

func (w *wire) Up() bool {
	_, open, _ := w.route()
	return open && w.Link.Up()
}

func (w *wire) Start(ctx context.Context, request *clusterv1.Request, done link.Done) {
	switch to, open, interceptor := w.route(); {
	case !open:
		done.OrIgnore()(nil, ErrRefused)
	case interceptor == nil:
		w.Link.Start(ctx, request, done)
	default:
		interceptor(Message{w.from.name, to, request, done.OrIgnore(), func(answer link.Done) {
			if done == nil {
				w.Link.Start(ctx, request, nil)
				return
			}
			w.Link.Start(ctx, request, answer)
		}})
	}
}
