package cqldoor

import (
	"strconv"
	"strings"

	"github.com/hengedb/henge/services/gateway/internal/cqldoor/wire"
)

// shakeHands answers a frame that comes before the caller has logged in. Any error ends the connection.
func (c *connection) shakeHands(h wire.Header) error {
	expected, most := wire.Startup, smallBody
	if c.version != 0 {
		expected, most = wire.AuthResponse, loginBytes
	}
	switch {
	case h.Opcode != wire.Options && h.Opcode != expected:
		return wire.Violation("Unexpected message %s, expecting %s or OPTIONS", h.Opcode, expected)
	case h.Length > most:
		return tooBig(h.Opcode, h.Length, most)
	case c.version != 0 && h.Version != c.version:
		return otherVersion(h.Version, c.version)
	}
	body, r := make([]byte, h.Length), c.replyTo(h)
	err := c.in.Fill(body)
	switch {
	case err != nil:
	case h.Opcode == wire.Options:
		r.SetSupported()
	case h.Opcode == wire.Startup:
		err = c.start(&r, h, body)
	default:
		err = c.logIn(&r, h, body)
	}
	if err == nil {
		c.hold(&r, 0)
		c.send(r)
	}
	return err
}

func tooBig(opcode wire.Opcode, bytes, most int) error {
	return wire.Violation("Request is too big: %s has %d bytes, and may have %d", opcode, bytes, most)
}

func otherVersion(got, agreed int) error {
	return wire.Violation("Invalid message version. Got %d/v%[1]d but previous messages on this connection had version %d/v%[2]d", got, agreed)
}

// start answers STARTUP. What that agrees holds for all that follows its answer, the login too.
func (c *connection) start(r *reply, h wire.Header, body []byte) error {
	framing, err := agree(h, body)
	if err == nil {
		err = c.greet(r)
	}
	if err == nil {
		c.version, c.framing = h.Version, framing
		c.in.Agree(framing)
	}
	return err
}

// agree checks a STARTUP.
func agree(h wire.Header, body []byte) (wire.Framing, error) {
	var request wire.Request
	err := request.Decode(h, body)
	framing := wire.Framing{Segments: h.Version == wire.V5, Compression: wire.Compression(strings.ToLower(request.Options["COMPRESSION"]))}
	version, given := request.Options["CQL_VERSION"]
	first, _, _ := strings.Cut(version, ".")
	switch major, _ := strconv.Atoi(first); {
	case err != nil:
	case !given:
		err = wire.Violation("Missing value CQL_VERSION in STARTUP message")
	case major < 3:
		err = wire.Violation("CQL version %.40s is not supported; use 3.0.0 or later", version)
	case framing.Compression == wire.Snappy && framing.Segments:
		err = wire.Violation("Snappy compression is not supported in protocol V5")
	case framing.Compression != "" && framing.Compression != wire.LZ4 && framing.Compression != wire.Snappy:
		err = wire.Violation("Unknown compression algorithm: %.40s", framing.Compression)
	}
	return framing, err
}
