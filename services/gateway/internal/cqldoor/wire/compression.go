package wire

import (
	"encoding/binary"
	"slices"

	"github.com/klauspost/compress/s2"
	"github.com/pierrec/lz4/v4"

	"github.com/hengedb/henge/pkg/limits"
)

// Compression is a name that STARTUP may give, or empty.
type Compression string

// The compressions. Snappy is for version 4 only.
const (
	LZ4    Compression = "lz4"
	Snappy Compression = "snappy"
)

// worthCompressing is the least size at which it is tried.
const worthCompressing = 512

func isCompressed(h Header) bool { return h.Version == V4 && h.Flags&compressed != 0 }

// CheckSize refuses a body of that many bytes if it is too long.
func CheckSize(bytes int) error {
	if bytes > limits.RequestBytes {
		return Violation("Request is too big: length %d exceeds maximum allowed length %d", bytes, limits.RequestBytes)
	}
	return nil
}

// PlainSize returns what a body takes once it is expanded, without expanding it.
func (c Compression) PlainSize(h Header, body []byte) (int, error) {
	switch {
	case !isCompressed(h):
		return len(body), nil
	case c == LZ4 && len(body) >= 4:
		size := int(binary.BigEndian.Uint32(body))
		return size, CheckSize(size)
	case c == Snappy:
		if size, err := s2.DecodedLen(body); err == nil {
			return size, CheckSize(size)
		}
	case c == "":
		return 0, Violation("The frame is compressed, but STARTUP has chosen no compression")
	}
	return 0, c.corrupt()
}

// Expand returns a frame's body as it was before any compression.
func (c Compression) Expand(h Header, body []byte) ([]byte, error) {
	size, err := c.PlainSize(h, body)
	if err != nil || !isCompressed(h) {
		return body, err
	}
	plain := make([]byte, size)
	if c == LZ4 {
		return plain, expandLZ4(plain, body[4:])
	}
	if plain, err = s2.Decode(plain, body); err != nil {
		return nil, c.corrupt()
	}
	return plain, nil
}

func (c Compression) corrupt() error { return Violation("The frame is not valid %s", c) }

// expandLZ4 fills plain exactly.
func expandLZ4(plain, block []byte) error {
	if len(plain) == 0 {
		return nil
	}
	if n, err := lz4.UncompressBlock(block, plain); err != nil || n != len(plain) {
		return LZ4.corrupt()
	}
	return nil
}

// appendBody is the reverse of Expand.
func (c Compression) appendBody(out, plain []byte) []byte {
	if c == LZ4 {
		return appendLZ4(appendInt(out, len(plain)), plain)
	}
	out = slices.Grow(out, s2.MaxEncodedLen(len(plain)))
	return append(out, s2.EncodeSnappy(out[len(out):cap(out)], plain)...)
}

func appendLZ4(out, plain []byte) []byte {
	out = slices.Grow(out, lz4.CompressBlockBound(len(plain)))
	n, _ := lz4.CompressBlock(plain, out[len(out):cap(out)], nil) // With that much room it cannot fail.
	return out[:len(out)+n]
}
