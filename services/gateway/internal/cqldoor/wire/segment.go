package wire

import (
	"encoding/binary"
	"hash/crc32"
	"io"
)

// A segment is some lengths and a flag, their CRC24, a payload, and its CRC32, all little-endian. The payload is
// whole frames, if the flag says that it is self-contained, or else a part of one.
const (
	lengthBits = 17
	maxPayload = 1<<lengthBits - 1
	crc24Bytes = 3
	crc32Bytes = 4
)

// segmentHeader returns the bytes before the CRC24, and the flag's place. Compression adds the expanded length.
func (c Compression) segmentHeader() (bytes int, selfContained uint64) {
	if c == LZ4 {
		return 5, 1 << (2 * lengthBits)
	}
	return 3, 1 << lengthBits
}

func crc24(data []byte) uint64 {
	crc := uint64(0x875060)
	for _, b := range data {
		crc ^= uint64(b) << 16
		for range 8 {
			if crc <<= 1; crc&(1<<24) != 0 {
				crc ^= 0x1974F0B
			}
		}
	}
	return crc
}

// crc32Seed is in no specification, but Cassandra and its drivers begin with it.
var crc32Seed = crc32.ChecksumIEEE([]byte{0xFA, 0x2D, 0x55, 0xCA})

func checksum(payload []byte) uint32 { return crc32.Update(crc32Seed, crc32.IEEETable, payload) }

func littleEndian(data []byte) (n uint64) {
	for i, b := range data {
		n |= uint64(b) << (8 * i)
	}
	return n
}

func putLittleEndian(out []byte, n uint64) {
	for i := range out {
		out[i] = byte(n >> (8 * i))
	}
}

func (c Compression) appendSegment(out, payload []byte, selfContained bool) []byte {
	size, flag := c.segmentHeader()
	header := len(out)
	out = append(out, make([]byte, size+crc24Bytes)...)
	start, fields := len(out), uint64(0)
	if c == LZ4 && len(payload) >= worthCompressing {
		out, fields = appendLZ4(out, payload), uint64(len(payload))<<lengthBits
	}
	// An expanded length of 0 means that the payload is as it was.
	if fields == 0 || len(out)-start >= len(payload) {
		out, fields = append(out[:start], payload...), 0
	}
	if fields |= uint64(len(out) - start); selfContained {
		fields |= flag
	}
	putLittleEndian(out[header:header+size], fields)
	putLittleEndian(out[header+size:start], crc24(out[header:header+size]))
	return binary.LittleEndian.AppendUint32(out, checksum(out[start:]))
}

// nextSegment sets the payload, which may lie in the reader's buffer.
func (r *Reader) nextSegment() error {
	size, flag := r.framing.Compression.segmentHeader()
	header, err := r.take(size + crc24Bytes)
	if err != nil {
		return err
	}
	if r.segments++; littleEndian(header[size:]) != crc24(header[:size]) {
		return Violation("CRC mismatch in the header of segment %d", r.segments)
	}
	fields := littleEndian(header[:size])
	length := int(fields & maxPayload)
	rest, err := r.take(length + crc32Bytes)
	if err != nil {
		return err
	}
	if binary.LittleEndian.Uint32(rest[length:]) != checksum(rest[:length]) {
		return Violation("CRC mismatch in the payload of segment %d", r.segments)
	}
	r.payload, r.selfContained = rest[:length], fields&flag != 0
	expanded := int(fields >> lengthBits & maxPayload)
	if r.framing.Compression != LZ4 || expanded == 0 {
		return nil
	}
	if expanded <= cap(r.scratch) {
		r.payload = r.scratch[:expanded]
	} else if r.payload = make([]byte, expanded); expanded <= bufferBytes {
		r.scratch = r.payload
	}
	return expandLZ4(r.payload, rest[:length])
}

// take returns bytes that last until the next read.
func (r *Reader) take(n int) ([]byte, error) {
	if n > bufferBytes {
		data := make([]byte, n)
		_, err := io.ReadFull(r.in, data)
		return data, err
	}
	data, err := r.in.Peek(n)
	if err == nil {
		_, err = r.in.Discard(n)
	}
	return data, err
}
