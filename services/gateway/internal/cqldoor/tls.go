package cqldoor

import (
	"context"
	"crypto/tls"
	"encoding/binary"
	"errors"

	"github.com/hengedb/henge/services/gateway/internal/cqldoor/wire"
)

// inWholeRecords has a batch of replies take as few of TLS's records, and so of the socket's writes, as it can.
func inWholeRecords(shared *tls.Config) *tls.Config {
	if shared == nil {
		return nil
	}
	config := shared.Clone()
	config.DynamicRecordSizingDisabled = true
	return config
}

// secure makes TLS's handshake, if the door has TLS, and reports whether the connection can go on. Anyone can fail one, so
// that is counted and not logged.
func (c *connection) secure() bool {
	secured, ok := c.stream.(*tls.Conn)
	if !ok {
		return true
	}
	err := secured.Handshake()
	if err == nil {
		return true
	}
	c.door.framing.Refused(context.Background(), "TLS_HANDSHAKE")
	// A driver that has sent a frame in the clear is told why in the clear.
	if plain, ok := errors.AsType[tls.RecordHeaderError](err); ok && plain.Conn != nil && (plain.RecordHeader[0] == wire.V4 || plain.RecordHeader[0] == wire.V5) {
		r := c.replyTo(wire.Header{Version: int(plain.RecordHeader[0]), Stream: int16(binary.BigEndian.Uint16(plain.RecordHeader[2:]))})
		r.SetError(errNeedsTLS, wire.Attempt{})
		if c.stream = c.socket; c.write([]reply{r}) == nil {
			c.linger()
		}
	}
	return false
}
