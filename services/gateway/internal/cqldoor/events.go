package cqldoor

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/hengedb/henge/pkg/lifecycle"
	"github.com/hengedb/henge/pkg/limits"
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
	// told is the schema that its listeners know of. It is nil while there are none.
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
	first := e.told == nil && slices.Contains(types, wire.SchemaChange)
	e.mu.Unlock()
	if !first {
		return nil
	}

	ctx, cancel := context.WithTimeout(ctx, registerPatience)
	defer cancel()
	// An older schema, which is what a failure gives, only means more events.
	known, _ := e.core.Schema(ctx)
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.told == nil {
		e.told = known
	}
	return nil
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

// tell needs the lock.
func (e *events) tell(event string, body []byte) {
	for c := range e.listeners[event] {
		if c.out.Size() > maxUnsent {
			c.socket.Close()
			continue
		}
		r := c.replyTo(wire.Header{Stream: wire.EventStream})
		r.Opcode, r.Body = wire.Event, body
		c.send(r)
	}
}

func (e *events) peerChanged(peer peers.Peer, came bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	tell := func(event, change string) { e.tell(event, wire.NodeEvent(event, change, peer.Address)) }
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

func (e *events) catalogChanged() {
	select {
	case e.stale <- struct{}{}:
	default:
	}
}

func (e *events) followSchema(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-e.stale:
		}
		if e.tellSchema(ctx) != nil && lifecycle.Sleep(ctx, schemaPause) {
			e.catalogChanged()
		}
	}
}

func (e *events) tellSchema(ctx context.Context) error {
	e.mu.Lock()
	wanted := e.told != nil
	e.mu.Unlock()
	if !wanted {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, limits.RequestTime)
	defer cancel()
	latest, err := e.core.Schema(ctx)
	if err != nil {
		return err
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.told != nil && e.told.Revision < latest.Revision {
		for _, change := range schemaChanges(e.told, latest) {
			e.tell(wire.SchemaChange, wire.SchemaEvent(change))
		}
		e.told = latest
	}
	return nil
}
