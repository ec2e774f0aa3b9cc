package cqldoor

import (
	"strconv"
	"strings"

	"github.com/hengedb/henge/services/gateway/internal/cqldoor/wire"
)

// shakeHands answers a frame that comes before the connection has started. Any error ends the connection.
func (c *connection) shakeHands(h wire.Header) error {
	switch {
	case h.Opcode != wire.Options && h.Opcode != wire.Startup:
		return wire.Violation("Unexpected message %s, expecting STARTUP or OPTIONS", h.Opcode)
	case h.Length > smallBody:
		return wire.Violation("Request is too big: %s has %d bytes, and may have %d", h.Opcode, h.Length, smallBody)
	}
	body := make([]byte, h.Length)
	if err := c.in.Fill(body); err != nil {
		return err
	}
	r := c.replyTo(h)
	if h.Opcode == wire.Options {
		r.SetSupported()
	} else {
		framing, err := agree(h, body)
		if err != nil {
			return err
		}
		r.Opcode, c.version, c.framing = wire.Ready, h.Version, framing
		c.in.Agree(framing)
	}
	c.hold(&r, 0)
	c.send(r)
	return nil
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
