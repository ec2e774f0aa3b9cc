package cqldoor

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"sync"
	"time"

	"github.com/hengedb/henge/services/gateway/internal/access"
	"github.com/hengedb/henge/services/gateway/internal/core"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/peers"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/wire"
)

const (
	// registerPatience is less than drivers give a connection to start.
	registerPatience = time.Second
	schemaPause      = 500 * time.Millisecond
	// maxUnsent ends a connection that is so far behind when an event comes. Its driver then reads everything anew.
	maxUnsent = 128 << 20
)

// events tells the connections that have registered of gateways that come and go, and of changes to the schema.
type events struct {
	core  *core.Core
	peers *peers.Peers
	// stale says that the catalog has changed.
	stale chan struct{}

	mu        sync.Mutex
	listeners map[string]map[*connection]struct{}
	// told is the schema that its listeners know their parts of. It is nil while there are none.
	told *core.Schema
}

func newEvents(c *core.Core, p *peers.Peers) *events {
	return &events{
		core: c, peers: p, stale: make(chan struct{}, 1),
		listeners: map[string]map[*connection]struct{}{wire.TopologyChange: {}, wire.StatusChange: {}, wire.SchemaChange: {}},
	}
}

// join has the connection told of every change that comes after it returns.
func (e *events) join(ctx context.Context, c *connection, types []string) error {
	for _, event := range types {
		if e.listeners[event] == nil {
			return wire.Violation("Invalid value '%.40s' for Type", event)
		}
	}
	e.mu.Lock()
	for _, event := range types {
		e.listeners[event][c] = struct{}{}
	}
	told := e.told
	e.mu.Unlock()
	if !slices.Contains(types, wire.SchemaChange) {
		return nil
	}
	if told == nil {
		ctx, cancel := context.WithTimeout(access.Own(ctx), registerPatience)
		defer cancel()
		// An older schema, which is what a failure gives, only means more events.
		told, _ = e.core.Schema(ctx)
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	caller, err := c.caller()
	if e.told = cmp.Or(e.told, told); err == nil && c.told == nil {
		c.told = e.told.For(caller)
	}
	return err
}

func (e *events) leave(c *connection) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, listeners := range e.listeners {
		delete(listeners, c)
	}
	if len(e.listeners[wire.SchemaChange]) == 0 {
		e.told = nil
	}
}

// listening yields the connections that have registered for an event, and ends those whose credentials have been revoked.
// It needs the lock.
func (e *events) listening(event string) iter.Seq2[*connection, access.Caller] {
	return func(yield func(*connection, access.Caller) bool) {
		for c := range e.listeners[event] {
			if caller, err := c.caller(); err != nil {
				_ = c.socket.CloseRead() // It fails only if the connection has ended anyway.
			} else if !yield(c, caller) {
				return
			}
		}
	}
}

func (c *connection) tell(body []byte) {
	if c.out.Size() > maxUnsent {
		c.socket.Close()
		return
	}
	r := c.replyTo(wire.Header{Stream: wire.EventStream})
	r.Opcode, r.Body = wire.Event, body
	c.send(r)
}

func (e *events) peerChanged(peer peers.Peer, came bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	tell := func(event, change string) {
		for c := range e.listening(event) {
			c.tell(wire.NodeEvent(event, change, peer.Address))
		}
	}
	if came {
		tell(wire.TopologyChange, "NEW_NODE")
		tell(wire.StatusChange, "UP")
		return
	}
	// The Go driver goes by the host alone, and would take another gateway there for down.
	if !e.peers.SharesHost(peer.Address.Addr()) {
		tell(wire.StatusChange, "DOWN")
	}
	tell(wire.TopologyChange, "REMOVED_NODE")
}
