package usage

import (
	"strings"

	"github.com/hengedb/henge/pkg/value"
)

// shortKeyBytes bounds what is kept of a key, and its text.
const shortKeyBytes = 102

// shortKey is the start of a partition key, in a fixed space. It is made far more often than it is shown.
type shortKey struct {
	// values has each after a byte with its length.
	values [shortKeyBytes]byte
	used   uint8
	cut    bool
}

func (k *shortKey) set(tuple value.Value) {
	used := 0
	k.cut = false
	for v := range tuple.Elements() {
		if room := len(k.values) - used - 1; len(v) > room {
			// The start of a text or a blob is one too, which is not so of other values.
			if k.cut = true; room < 2 || v.Kind() != value.Text && v.Kind() != value.Blob {
				break
			}
			v = v[:room]
		}
		k.values[used] = byte(len(v))
		used += 1 + copy(k.values[used+1:], v)
	}
	k.used = uint8(used)
}

func (k *shortKey) String() string {
	var parts []string
	for rest := k.values[:k.used]; len(rest) > 0; rest = rest[1+rest[0]:] {
		parts = append(parts, value.Value(rest[1:1+rest[0]]).String())
	}
	text := strings.Join(parts, ", ")
	if k.cut || len(text) > shortKeyBytes {
		// The cut may fall within a character.
		return strings.ToValidUTF8(text[:min(len(text), shortKeyBytes)], "") + "…"
	}
	return text
}
