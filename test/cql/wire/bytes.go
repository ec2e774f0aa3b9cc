package wire

import "encoding/binary"

// buffer builds a message from the protocol's notations.
type buffer []byte

func (b buffer) short(n int) buffer     { return binary.BigEndian.AppendUint16(b, uint16(n)) }
func (b buffer) int(n int) buffer       { return binary.BigEndian.AppendUint32(b, uint32(n)) }
func (b buffer) long(n int64) buffer    { return binary.BigEndian.AppendUint64(b, uint64(n)) }
func (b buffer) string(s string) buffer { return append(b.short(len(s)), s...) }

func (b buffer) longString(s string) buffer { return append(b.int(len(s)), s...) }

// bytes writes nil as null.
func (b buffer) bytes(data []byte) buffer {
	if data == nil {
		return b.int(-1)
	}
	return append(b.int(len(data)), data...)
}

// reader takes a message apart. Once it has run past the end it is broken, and returns zeros.
type reader struct {
	rest   []byte
	broken bool
}

func (r *reader) done() bool { return !r.broken && len(r.rest) == 0 }

func (r *reader) take(n int) []byte {
	if r.broken || n < 0 || n > len(r.rest) {
		r.broken = true
		return make([]byte, 4)
	}
	taken := r.rest[:n:n]
	r.rest = r.rest[n:]
	return taken
}

func (r *reader) short() int     { return int(binary.BigEndian.Uint16(r.take(2))) }
func (r *reader) int() int       { return int(int32(binary.BigEndian.Uint32(r.take(4)))) }
func (r *reader) string() string { return string(r.take(r.short())) }

// count reads how many things follow, each of a byte or more.
func (r *reader) count() int {
	n := r.int()
	if n < 0 || n > len(r.rest) {
		r.broken = true
		return 0
	}
	return n
}

// bytes returns nil for null.
func (r *reader) bytes() []byte {
	n := r.int()
	if n == -1 {
		return nil
	}
	return r.take(n)
}
