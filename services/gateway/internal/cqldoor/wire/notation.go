package wire

import (
	"encoding/binary"
	"fmt"
	"math"
	"net/netip"
	"strings"
	"unicode/utf8"
)

func appendShort(out []byte, n int) []byte { return binary.BigEndian.AppendUint16(out, uint16(n)) }
func appendInt(out []byte, n int) []byte   { return binary.BigEndian.AppendUint32(out, uint32(n)) }

func appendShortBytes(out, data []byte) []byte { return append(appendShort(out, len(data)), data...) }

// appendString drops what its length cannot count, and what a driver could not decode.
func appendString(out []byte, text string) []byte {
	if text = text[:min(len(text), math.MaxUint16)]; !utf8.ValidString(text) {
		text = strings.ToValidUTF8(text, "?")
	}
	return append(appendShort(out, len(text)), text...)
}

func appendStrings(out []byte, texts ...string) []byte {
	for _, text := range texts {
		out = appendString(out, text)
	}
	return out
}

func appendList(out []byte, texts ...string) []byte {
	texts = texts[:min(len(texts), math.MaxUint16)]
	return appendStrings(appendShort(out, len(texts)), texts...)
}

func appendHost(out []byte, host netip.Addr) []byte {
	return append(append(out, byte(host.BitLen()/8)), host.AsSlice()...)
}

// decoder takes a body apart. It keeps its first error, and then returns only zeros.
type decoder struct {
	body   []byte
	offset int
	err    error
	// values counts those of the whole message.
	values int
}

func (d *decoder) fail(format string, args ...any) {
	if d.err == nil {
		d.err = Violation("%s, at byte %d of the message", fmt.Sprintf(format, args...), d.offset)
	}
}

func (d *decoder) take(n int) []byte {
	if n < 0 || n > len(d.body)-d.offset {
		d.fail("There are not the %d bytes that should come next", n)
	}
	if d.err != nil {
		return nil
	}
	d.offset += n
	return d.body[d.offset-n : d.offset : d.offset]
}

func (d *decoder) number(bytes int) (n uint64) {
	for _, b := range d.take(bytes) {
		n = n<<8 | uint64(b)
	}
	return n
}

func (d *decoder) byte() int  { return int(d.number(1)) }
func (d *decoder) short() int { return int(d.number(2)) }
func (d *decoder) int() int   { return int(int32(d.number(4))) }

// count reads how many things follow, each of at least so many bytes.
func (d *decoder) count(least int) int {
	n := d.short()
	if n*least > len(d.body)-d.offset {
		d.fail("There is no room for the %d items that should come next", n)
		return 0
	}
	return n
}

func (d *decoder) text(length int) string {
	data := d.take(length)
	if !utf8.Valid(data) {
		d.fail("A string is not UTF-8")
	}
	return string(data)
}

func (d *decoder) string() string     { return d.text(d.short()) }
func (d *decoder) longString() string { return d.text(d.int()) }
func (d *decoder) shortBytes() []byte { return d.take(d.short()) }

// bytes returns nil for null.
func (d *decoder) bytes() []byte {
	if n := d.int(); n >= 0 {
		return d.take(n)
	}
	return nil
}
