package cqldoor

import (
	"context"
	"net"
	"slices"
	"time"

	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/services/gateway/internal/admission"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/refusal"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/wire"
	"github.com/hengedb/henge/services/gateway/internal/observation"
)

const (
	// smallBody is how much of a request is read without room being set aside for it.
	smallBody = 64 << 10
	// A client that holds room has holdPatience for each holdBytes.
	holdPatience, holdBytes = 5 * time.Second, 256 << 10
	// Decoded and on its way, a request takes about so many times its bytes.
	decodedFactor = 4
)

// errDraining has the one code after which drivers take any request, even an increment, to their next node.
var errDraining = refusal.New(refusal.Bootstrapping, "This gateway is stopping, and has not run the request; retry on another")

// errOverloaded is shared, since under overload most requests get it.
var errOverloaded = refusal.From(admission.ErrOverloaded, refusal.Other)

// patientReader sets a deadline only when it must read, which most frames do not need.
type patientReader struct {
	socket        net.Conn
	patience      time.Duration
	changed, ends bool
}

// allow bounds all the reads until it is called again. 0 means no bound.
func (p *patientReader) allow(patience time.Duration) { p.patience, p.changed = patience, true }

func (p *patientReader) Read(into []byte) (int, error) {
	if p.changed && (p.ends || p.patience > 0) {
		var deadline time.Time
		if p.ends = p.patience > 0; p.ends {
			deadline = time.Now().Add(p.patience)
		}
		if err := p.socket.SetReadDeadline(deadline); err != nil {
			return 0, err
		}
	}
	p.changed = false
	return p.socket.Read(into)
}

// receiveAll returns when the client has left, or with an error after which nothing that it sends can be trusted,
// as when its credential has been revoked. So a browser's HTTP request ends at its first line, whatever its body holds.
func (c *connection) receiveAll() (h wire.Header, err error) {
	defer observation.Survive(c.door.env.Log, fault.Internal, &err)
	for err == nil {
		if c.arriving.allow(0); c.in.Await() != nil {
			return h, nil
		}
		c.heard(c.door.env.Now())
		c.arriving.allow(stallPatience)
		if h, err = c.in.Header(); err != nil {
			break
		}
		if c.loggedIn == nil {
			err = c.shakeHands(h)
		} else {
			err = c.receive(h)
		}
	}
	return h, err
}

// receive reads a frame's body, and has it answered.
func (c *connection) receive(h wire.Header) error {
	caller, err := c.caller()
	if err != nil {
		return err
	}
	r := c.replyTo(h)
	operation, refused := c.door.operations[h.Opcode], wire.CheckSize(h.Length)
	if h.Version != c.version {
		refused = otherVersion(h.Version, c.version)
	} else if operation == nil && h.Opcode != wire.Options {
		refused = wire.Violation("Unexpected message %s, the connection is already initialized", h.Opcode)
	}
	if refused != nil || h.Opcode == wire.Options {
		if c.hold(&r, 0); refused != nil {
			c.refuse(r, refused)
		} else {
			r.SetSupported()
			c.send(r)
		}
		return c.in.Skip(h.Length)
	}

	c.hold(&r, h.Length)
	c.arriving.allow(stallPatience)
	body, release, refused, err := c.readBody(h.Length)
	defer release()
	if err != nil {
		c.room.Release(r.places)
		return err
	}
	size := 0
	if refused == nil {
		size, refused = c.framing.Compression.PlainSize(h, body)
	}
	if refused == nil && size > h.Length {
		c.room.Release(r.places)
		c.hold(&r, size)
	}
	if refused == nil && c.door.draining.Load() {
		refused = errDraining
	}
	if refused == nil {
		if r.ticket, refused = c.door.budget.Admit(decodedFactor * max(size, h.Length)); refused != nil {
			operation.Shed(context.Background(), admission.ErrOverloaded, 1)
			r.SetError(errOverloaded, wire.Attempt{})
			c.send(r)
			return nil
		}
	}
	if refused != nil {
		c.refuse(r, refused)
		return nil
	}
	x := &exchange{connection: c, reply: r, operation: operation, header: h, body: body, using: *c.keyspace.Load(), after: c.silence}
	x.call.Caller = caller
	c.door.running.Add(1)
	c.door.workers.Go(x.run)
	return nil
}

// hold waits for the places of a request of that size.
func (c *connection) hold(r *reply, bytes int) {
	r.places = int64(1 + bytes/placeBytes)
	c.take(r.places)
}

// readBody passes over a large one that it finds no room for, and says so in refused.
func (c *connection) readBody(length int) (body []byte, release func(), refused, err error) {
	// A sender shows that it is sending before it gets any room.
	body, release = make([]byte, min(length, smallBody)), func() {}
	if err := c.in.Fill(body); err != nil || length == len(body) {
		return body, release, nil, err
	}
	reserved, err := c.door.arrivals.Reserve(context.Background(), length)
	if err != nil {
		c.arriving.allow(stallPatience)
		return nil, release, admission.ErrOverloaded, c.in.Skip(length - len(body))
	}
	body = slices.Grow(body, length-len(body))[:length]
	for part := range slices.Chunk(body[smallBody:], holdBytes) {
		c.arriving.allow(holdPatience)
		if err = c.in.Fill(part); err != nil {
			break
		}
	}
	return body, reserved, nil, err
}

// refuse answers a frame whose request has not begun.
func (c *connection) refuse(r reply, err error) {
	refused := refusal.From(err, refusal.Other)
	c.door.framing.Failed(context.Background(), refused.Fault())
	r.SetError(refused, wire.Attempt{Gateway: c.local.Addr()})
	c.send(r)
}
