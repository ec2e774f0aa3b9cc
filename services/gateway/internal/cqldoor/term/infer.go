package term

import (
	"strconv"
	"strings"
	"unicode"

	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/cqltype"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/syntax"
)

// fit is how well a term would suit a type, which picks among a function's overloads.
type fit int

const (
	unfit fit = iota
	loose
	exact
)

func fitOf(own, to value.Type) fit {
	switch {
	case cqltype.Same(own, to):
		return exact
	case cqltype.Takes(to, own):
		return loose
	default:
		return unfit
	}
}

func (c *Compiler) fit(t *syntax.Term, to value.Type) fit {
	switch t.Kind {
	case syntax.Null, syntax.Marker:
		return loose
	case syntax.String, syntax.Integer, syntax.Float, syntax.Boolean, syntax.Duration, syntax.UUID, syntax.Hex:
		if !cqltype.WrittenAs(to, t.Kind) {
			return unfit
		} else if t.Kind != syntax.UUID && cqltype.Same(to, preferredType(t)) {
			return exact
		}
		return loose
	case syntax.List, syntax.Set, syntax.Map, syntax.Tuple:
		if isGroup(t, to) {
			return c.fit(t.Args[0], to)
		}
		args, receiver, err := partsOf(t, Receiver{Type: to})
		if err != nil {
			return unfit
		}
		worst := exact
		for i := 0; i < len(args) && worst != unfit; i++ {
			worst = min(worst, c.fit(args[i], receiver(i).Type))
		}
		return worst
	case syntax.Call, syntax.Operator:
		// Outside a selector a call's overload may depend on what takes its result.
		if !c.selecting {
			if f, err := c.overload(t, &to); err == nil {
				return fitOf(f.returns, to)
			}
			return loose
		}
	}
	if own, known := c.typeOf(t, false); known {
		return fitOf(own, to)
	}
	return unfit
}

func preferredType(literal *syntax.Term) value.Type {
	switch literal.Kind {
	case syntax.String:
		if strings.ContainsFunc(literal.Text, func(r rune) bool { return r > unicode.MaxASCII }) {
			return cqltype.Text
		}
		return cqltype.ASCII
	case syntax.Integer:
		switch n, err := strconv.ParseInt(literal.Text, 10, 64); {
		case err != nil:
			return cqltype.Varint
		case int64(int32(n)) == n:
			return cqltype.Int
		default:
			return cqltype.Bigint
		}
	case syntax.Float:
		written, err := cqltype.Parse(cqltype.Decimal, literal.Text)
		if rounded, _ := cqltype.Parse(cqltype.Double, literal.Text); err == nil && value.CompareNumeric(written, rounded) != 0 {
			return cqltype.Decimal
		}
		return cqltype.Double
	case syntax.Boolean:
		return cqltype.Boolean
	case syntax.Duration:
		return cqltype.Duration
	case syntax.UUID:
		return cqltype.UUID
	default:
		return cqltype.Blob
	}
}

// typeOf returns the type that a term has whatever takes it. With guess, a literal has the one that suits it best.
func (c *Compiler) typeOf(t *syntax.Term, guess bool) (_ value.Type, known bool) {
	switch t.Kind {
	case syntax.Null, syntax.Marker:
		return value.Type{}, false
	case syntax.Hint:
		hinted, err := cqltype.Resolve(t.Type, c.UserTypes)
		return hinted, err == nil
	case syntax.Call, syntax.Operator, syntax.Cast, syntax.CountRows:
		if f, err := c.overload(t, nil); err == nil {
			return f.returns, true
		}
		return value.Type{}, false
	case syntax.Column:
		if column, err := c.Table.Column(t.Text); err == nil && c.selecting {
			return column.Type, true
		}
		return value.Type{}, false
	case syntax.Field, syntax.Element, syntax.Slice:
		whole, known := c.typeOf(t.Args[0], false)
		part, err := partType(t, "", whole)
		return part, known && err == nil
	case syntax.Stamp:
		return c.stampType(t), true
	case syntax.List, syntax.Set, syntax.Map, syntax.Tuple:
		return c.nestedType(t, guess)
	default:
		return preferredType(t), guess
	}
}

// nestedType takes that of a collection's elements from the first that has one.
func (c *Compiler) nestedType(t *syntax.Term, guess bool) (value.Type, bool) {
	if t.Kind == syntax.Tuple && len(t.Args) == 1 {
		return c.typeOf(t.Args[0], guess)
	}
	if t.Kind == syntax.Map && !guess {
		return value.Type{}, false // It could be of a user type.
	}
	of := map[syntax.Kind]value.Type{
		syntax.List: cqltype.Of(value.List, value.Type{}), syntax.Set: cqltype.Of(value.Set, value.Type{}),
		syntax.Map: cqltype.Of(value.Map, value.Type{}, value.Type{}),
	}[t.Kind]
	if t.Kind == syntax.Tuple {
		of = cqltype.Of(value.Tuple, make([]value.Type, len(t.Args))...)
	}
	for i, arg := range t.Args {
		if element := &of.Elements[i%len(of.Elements)]; element.Kind == value.Any {
			if own, known := c.typeOf(arg, guess); known {
				*element = own.Whole()
			}
		}
	}
	return of, !of.Holds(value.Any)
}
