package wire

import (
	"encoding/binary"
	"slices"
)

// Response is a frame from the server.
type Response struct {
	Header
	Framing Framing
	// The frame's body is these two, so that a page is copied only once.
	Body, Rows []byte
}

// Size is that of its body.
func (r *Response) Size() int { return len(r.Body) + len(r.Rows) }

// Encoder gathers the responses of one write. The zero Encoder is empty.
type Encoder struct {
	out []byte
	// pending has the frames of the next segment, and compression is for that.
	pending     []byte
	compression Compression
}

// Add appends a response. Once one has been in segments, all must be.
func (e *Encoder) Add(r *Response) {
	switch size := headerBytes + r.Size(); {
	case r.Framing.Segments:
		if len(e.pending)+size > maxPayload {
			e.seal()
		}
		e.compression = r.Framing.Compression
		if e.pending = appendFrame(e.pending, r); size > maxPayload {
			e.seal()
		}
	case r.Framing.Compression != "" && size >= worthCompressing:
		plain := append(append(e.pending, r.Body...), r.Rows...)
		h := r.Header
		h.Flags |= compressed
		start := len(e.out) + headerBytes
		e.out, e.pending = r.Framing.Compression.appendBody(appendHeader(e.out, h, 0), plain), plain[:0]
		binary.BigEndian.PutUint32(e.out[start-4:], uint32(len(e.out)-start))
	default:
		e.out = appendFrame(e.out, r)
	}
}

// Take empties the encoder. The bytes last until the next Add.
func (e *Encoder) Take() []byte {
	e.seal()
	out := e.out
	e.out = out[:0]
	return out
}

// Capacity is the memory that it keeps.
func (e *Encoder) Capacity() int { return cap(e.out) + cap(e.pending) }

func (e *Encoder) seal() {
	for payload := range slices.Chunk(e.pending, maxPayload) {
		e.out = e.compression.appendSegment(e.out, payload, len(e.pending) <= maxPayload)
	}
	e.pending = e.pending[:0]
}

func appendFrame(out []byte, r *Response) []byte {
	return append(append(appendHeader(out, r.Header, r.Size()), r.Body...), r.Rows...)
}

func appendHeader(out []byte, h Header, length int) []byte {
	if out = append(out, byte(h.Version)|fromServer, h.Flags); !hasShortHeader(h.Version) {
		out = append(out, byte(h.Stream>>8))
	}
	return appendInt(append(out, byte(h.Stream), byte(h.Opcode)), length)
}
