package wire

import (
	"bufio"
	"encoding/binary"
	"errors"
	"io"

	"github.com/hengedb/henge/services/gateway/internal/cqldoor/refusal"
)

const bufferBytes = 32 << 10

// Reader takes frames from a client. After an error it no longer knows where they begin.
type Reader struct {
	in      *bufio.Reader
	framing Framing
	header  [headerBytes]byte
	// offset is how much of the current frame has been read.
	offset int

	// payload is what is left of the last of so many segments.
	payload, scratch []byte
	selfContained    bool
	segments         int
}

// NewReader buffers what it reads.
func NewReader(from io.Reader) *Reader { return &Reader{in: bufio.NewReaderSize(from, bufferBytes)} }

// Agree applies to the frames that follow.
func (r *Reader) Agree(framing Framing) { r.framing = framing }

// Await returns once another frame has begun to arrive.
func (r *Reader) Await() (err error) {
	if len(r.payload) == 0 {
		r.payload = nil
		_, err = r.in.Peek(1)
	}
	return err
}

// Header reads the next. With an error it has the version and stream in which its sender can read that, if those are known.
func (r *Reader) Header() (h Header, err error) {
	r.offset = 0
	// Every version's header is at least this long.
	if err := r.Fill(r.header[:headerBytes-1]); err != nil {
		return h, err
	}
	version := int(r.header[0] &^ fromServer)
	h = Header{Version: min(version, V5), Flags: r.header[1], Stream: int16(binary.BigEndian.Uint16(r.header[2:])), Opcode: Opcode(r.header[4])}
	if hasShortHeader(version) {
		h.Stream = int16(r.header[2])
	}
	switch {
	case version != V4 && version != V5:
		// Drivers match on these words, and then try a lower version.
		return h, Violation("Invalid or unsupported protocol version (%d); supported versions are (4/v4, 5/v5)", version)
	case r.header[0]&fromServer != 0:
		return h, Violation("Wrong protocol direction (expected REQUEST, got RESPONSE)")
	}
	if err := r.Fill(r.header[headerBytes-1:]); err != nil {
		return h, err
	}
	length := binary.BigEndian.Uint32(r.header[5:])
	if h.Length = int(length); length > MaxBody {
		return h, CheckSize(h.Length)
	}
	return h, nil
}

func hasShortHeader(version int) bool { return version < 3 }

// Fill reads the next part of the frame.
func (r *Reader) Fill(part []byte) error {
	for len(part) > 0 {
		n, err := r.read(part)
		if part, r.offset = part[n:], r.offset+n; err != nil {
			if _, ok := errors.AsType[*refusal.Error](err); ok {
				return err
			}
			return Violation("The frame was cut short, or came too slowly, at byte %d", r.offset)
		}
	}
	return nil
}

// Skip passes over the next part of the frame.
func (r *Reader) Skip(bytes int) (err error) {
	for waste := make([]byte, min(bytes, bufferBytes)); bytes > 0 && err == nil; bytes -= len(waste) {
		err = r.Fill(waste[:min(bytes, len(waste))])
	}
	return err
}

func (r *Reader) read(part []byte) (int, error) {
	switch {
	case !r.framing.Segments:
		return r.in.Read(part)
	case len(r.payload) > 0:
		n := copy(part, r.payload)
		r.payload = r.payload[n:]
		return n, nil
	case r.selfContained && r.offset > 0:
		return 0, Violation("Segment %d is self-contained, but ends at byte %d of a frame", r.segments, r.offset)
	default:
		return 0, r.nextSegment()
	}
}
