package cluster

import (
	"context"
	"time"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/link"
)

// host is one run of a service, as a link.Network.
type host struct {
	network *Network
	name    string
	life    context.Context
	// die silences the service at once, before it can be stopped.
	die context.CancelFunc
}

func (n *Network) join(name string) *host {
	h := &host{network: n, name: name}
	h.life, h.die = context.WithCancel(context.Background())
	return h
}

func (h *host) dead() bool { return h.life.Err() != nil }

func (h *host) Listen(endpoint link.Endpoint, handler link.Handler) (link.Listener, error) {
	listener, err := h.network.base.Listen(endpoint, mortal{h, handler})
	// The remains of a killed service keep its address for a moment.
	for began := time.Now(); err != nil && time.Since(began) < Patience; {
		time.Sleep(time.Millisecond)
		listener, err = h.network.base.Listen(endpoint, mortal{h, handler})
	}
	if err != nil {
		return nil, err
	}
	h.network.mu.Lock()
	defer h.network.mu.Unlock()
	h.network.hosts[listener.Address()] = h
	return listener, nil
}

func (h *host) Dial(endpoint link.Endpoint) link.Link {
	return &wire{Link: h.network.base.Dial(endpoint), from: h, address: endpoint.Address}
}

// mortal is a handler that says nothing once its host is dead.
type mortal struct {
	host    *host
	handler link.Handler
}

func (m mortal) Start(ctx context.Context, request *clusterv1.Request, done link.Done) {
	done = done.OrIgnore()
	if m.host.dead() {
		done(nil, ErrRefused)
		return
	}
	m.handler.Start(ctx, request, func(response *clusterv1.Response, err error) {
		if m.host.dead() {
			response, err = nil, ErrLost
		}
		done(response, err)
	})
}
