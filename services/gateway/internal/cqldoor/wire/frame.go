// Package wire is the format of Cassandra's native protocol, in versions 4 and 5. A frame is one message under its
// header. After STARTUP, version 5 carries frames in segments, which have checksums.
package wire

import (
	"fmt"

	"github.com/hengedb/henge/services/gateway/internal/cqldoor/refusal"
)

// The versions that are served.
const (
	V4 = 4
	V5 = 5
)

// MaxBody is the protocol's own limit. A longer frame is taken for garbage.
const MaxBody = 256 << 20

const (
	headerBytes = 9
	fromServer  = 0x80
)

// Opcode is a kind of message.
type Opcode byte

// The opcodes.
const (
	Error        Opcode = 0x00
	Startup      Opcode = 0x01
	Ready        Opcode = 0x02
	Authenticate Opcode = 0x03
	Options      Opcode = 0x05
	Supported    Opcode = 0x06
	Query        Opcode = 0x07
	Result       Opcode = 0x08
	Prepare      Opcode = 0x09
	Execute      Opcode = 0x0A
	Register     Opcode = 0x0B
	Event        Opcode = 0x0C
	Batch        Opcode = 0x0D
	AuthResponse Opcode = 0x0F
	AuthSuccess  Opcode = 0x10
)

var requestNames = map[Opcode]string{Startup: "STARTUP", Options: "OPTIONS", Query: "QUERY", Prepare: "PREPARE", Execute: "EXECUTE", Register: "REGISTER", Batch: "BATCH", AuthResponse: "AUTH_RESPONSE"}

func (o Opcode) String() string {
	if name, ok := requestNames[o]; ok {
		return name
	}
	return fmt.Sprintf("with opcode %d", byte(o))
}

// The flags of a header.
const (
	compressed    = 0x01
	Traced        = 0x02
	customPayload = 0x04
	warned        = 0x08
)

// EventStream is the one of all events.
const EventStream = -1

// Header begins a frame.
type Header struct {
	Version int
	Flags   byte
	Stream  int16
	Opcode  Opcode
	// Length is that of the body as it is sent.
	Length int
}

// Framing is what STARTUP has agreed. The zero Framing is that of the frames before.
type Framing struct {
	Segments    bool
	Compression Compression
}

// Violation returns a protocol error.
func Violation(format string, args ...any) error {
	return refusal.New(refusal.Protocol, format, args...)
}
