package term

import (
	"cmp"
	"crypto"
	_ "crypto/md5"    // for mask_hash
	_ "crypto/sha1"   // for mask_hash
	_ "crypto/sha256" // for mask_hash
	_ "crypto/sha3"   // for mask_hash
	_ "crypto/sha512" // for mask_hash
	"net/netip"
	"strings"

	"github.com/google/uuid"

	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/cqltype"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/refusal"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/syntax"
)

func addMasks(l *library) {
	// mask takes arguments after the value, of the types that more gives. The last few of them may be left out.
	mask := func(name string, optional int, more func(value.Type) []value.Type, compute func(value.Type, []value.Value) (value.Value, error)) {
		l.generics[name] = func(c *Compiler, args []*syntax.Term, _ *value.Type) (*function, error) {
			most := 1 + len(more(value.Type{}))
			t, err := c.argumentType(args, most-optional, most)
			if err != nil {
				return nil, err
			}
			f := &function{params: append([]value.Type{t}, more(t)...)[:len(args)], returns: t, takesNull: true}
			f.compute = func(_ *Scope, args []value.Value) (value.Value, error) { return compute(t, append(args, nil)) }
			if name == "mask_hash" {
				f.returns = cqltype.Blob
			} else if optional > 0 && t.Kind != value.Text {
				err = refusal.Invalid("%s() takes text, not %s", name, cqltype.Name(t))
			}
			return f, err
		}
	}
	these := func(types ...value.Type) func(value.Type) []value.Type {
		return func(value.Type) []value.Type { return types }
	}
	mask("mask_null", 0, these(), func(value.Type, []value.Value) (value.Value, error) { return nil, nil })
	mask("mask_default", 0, these(), func(t value.Type, _ []value.Value) (value.Value, error) { return defaultOf(t) })
	mask("mask_replace", 0, func(t value.Type) []value.Type { return []value.Type{t} }, func(_ value.Type, args []value.Value) (value.Value, error) { return args[1], nil })
	mask("mask_inner", 1, these(cqltype.Int, cqltype.Int, cqltype.Text), maskText(true))
	mask("mask_outer", 1, these(cqltype.Int, cqltype.Int, cqltype.Text), maskText(false))
	mask("mask_hash", 1, these(cqltype.Text), maskHash)
}

func defaultOf(t value.Type) (_ value.Value, err error) {
	switch {
	case t.Kind == value.Text:
		return value.NewText("****")
	case t.Kind == value.Blob:
		return value.NewBlob(nil), nil
	case t.Kind == value.Boolean:
		return value.NewBoolean(false), nil
	case t.Kind == value.Duration:
		return value.NewDuration(0, 0, 0)
	case t.Kind == value.Inet:
		return value.NewInet(netip.IPv4Unspecified()), nil
	case t.Kind == value.UUID:
		return value.NewUUID(t.Kind, uuid.Nil)
	case t.Kind == value.TimeUUID:
		return value.NewUUID(t.Kind, newTimeUUID(ticksTo1970, 0x8080808080808080))
	case t.Collection():
		return value.Pack(t.Kind, nil), nil
	case !t.Kind.Nested():
		return value.Parse(t.Kind, "0")
	}
	var elements []value.Value
	for size := 0; len(elements) < max(t.Dimension, len(t.Elements)); {
		element, err := defaultOf(cqltype.Element(t, len(elements)))
		if size += len(element); err != nil || size > limits.RowBytes {
			return nil, cmp.Or(err, errTooLarge)
		}
		elements = append(elements, element)
	}
	return value.Pack(t.Kind, elements), nil
}

// maskText hides what is between so many first and last characters, or else those.
func maskText(inner bool) func(value.Type, []value.Value) (value.Value, error) {
	return func(t value.Type, args []value.Value) (value.Value, error) {
		if args[0] == nil {
			return nil, nil
		}
		var ends [2]int
		for i, arg := range args[1:3] {
			if arg != nil {
				ends[i] = int(arg.Integer())
			}
		}
		text, padding := []rune(args[0].String()), []rune("*")
		if args[3] != nil {
			padding = []rune(args[3].String())
		}
		if len(padding) != 1 {
			return nil, refusal.Invalid("the padding must be one character")
		}
		for i := range text {
			if inner == (i >= ends[0] && i < len(text)-ends[1]) {
				text[i] = padding[0]
			}
		}
		return cqltype.Parse(t, string(text))
	}
}

func maskHash(t value.Type, args []value.Value) (value.Value, error) {
	name := crypto.SHA256.String()
	if args[1] != nil {
		name = strings.ToUpper(args[1].String())
	}
	for algorithm := crypto.MD5; algorithm <= crypto.SHA512_256; algorithm++ {
		if algorithm.String() != name || !algorithm.Available() {
			continue
		}
		if args[0] == nil {
			return nil, nil
		}
		hash := algorithm.New()
		hash.Write(cqltype.Append(nil, t, args[0]))
		return value.NewBlob(hash.Sum(nil)), nil
	}
	return nil, refusal.Invalid("Hash algorithm not found: %.40s", name)
}
