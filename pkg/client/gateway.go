package client

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/hengedb/henge/pkg/fault"
)

// A gateway that is down is dialled again after the longer pause, or after the shorter one if a
// call is waiting for it.
const (
	shortestRedial = 50 * time.Millisecond
	longestRedial  = time.Second
)

// gateway is one address, and what is known of it.
type gateway struct {
	// address is as it was given, and is what TLS checks. endpoint is what is dialled.
	address, endpoint string
	// name is nil unless the endpoint came from looking it up.
	name *name
	// session is nil while the gateway is down.
	session atomic.Pointer[session]
	// failure is why it was last down, and nil before that.
	failure atomic.Pointer[error]
	wanted  chan struct{}
}

// maintain keeps a session with g until the client closes, or forgets it.
func (c *Client) maintain(g *gateway) {
	for c.life.Err() == nil {
		s, err := openSession(c.life, g, c.patience, c.security)
		if err == nil {
			g.session.Store(s)
			c.noteChange()
			err = s.watch(c.life)
			c.running.Go(s.retire)
		}
		g.failure.Store(&err)
		g.session.Store(nil)
		if c.noteChange(); c.forget(g) {
			return
		}
		c.rest(shortestRedial, longestRedial, g.wanted)
	}
}

// pick returns the session with the fewest calls in flight. It returns shunned, which has just
// failed the caller, only if there is no other.
func (c *Client) pick(ctx context.Context, shunned *session) (*session, *fault.Error) {
	select {
	case <-c.connected:
	case <-ctx.Done():
	case <-c.life.Done():
	}
	switch {
	case c.life.Err() != nil:
		return nil, errClosed
	case ctx.Err() != nil:
		return nil, fault.From(ctx.Err())
	}

	var best *session
	gateways, first := c.known(), c.turn.Add(1)
	for i := range uint64(len(gateways)) {
		s := gateways[(first+i)%uint64(len(gateways))].session.Load()
		if s == nil {
			continue
		}
		if best == nil || best == shunned || s != shunned && s.calls.Load() < best.calls.Load() {
			best = s
		}
	}
	if best == nil {
		return nil, c.unreachable()
	}
	best.noteTrace(ctx)
	return best, nil
}

// unreachable explains why no gateway is up, and hurries their redialling.
func (c *Client) unreachable() *fault.Error {
	var refused *fault.Error
	silent := false
	for _, g := range c.known() {
		if failure := g.failure.Load(); failure == nil || errors.Is(*failure, errSilent) {
			silent = true
		} else if refused == nil {
			refused = refusalIn(*failure)
		}
		hurry(g.wanted)
	}
	all, unresolved := strings.Join(c.addresses, ", "), c.hurryLookups()
	if silent {
		return fault.New(fault.Unavailable, "no gateway answers in time at %s; check the network, and that the process is not paused or overloaded", all)
	}
	if refused != nil {
		return refused
	}
	err := fault.New(fault.Unavailable, "no Henge gateway is listening at %s; start one with `henge up`, or set the address (--addr or HENGE_ADDR on the command line)", all)
	if unresolved != nil {
		err.Message = fmt.Sprintf("no Henge gateway is listening at %s (%v); check the address (--addr or HENGE_ADDR on the command line)", all, unresolved)
	}
	err.Metadata = map[string]string{notListening: all}
	return err
}

// notListening is the metadata key that marks the error above.
const notListening = "not_listening"

var errClosed = fault.New(fault.InvalidRequest, "the client is closed")
