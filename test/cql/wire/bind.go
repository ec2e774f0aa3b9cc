package wire

import (
	"encoding/hex"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var token = regexp.MustCompile(`'(?:[^']|'')*'|"(?:[^"\\]|\\.)*"|[\[\]{}(),:=]|[^\s\[\]{}(),:='"]+`)

// Bind encodes a list of values, such as `1, ['a'], null, unset` or `k = 1, v = {2: 3}`, for a statement's markers.
// Values are written as Format prints them, so hexadecimal gives any bytes to a marker of any type.
func Bind(markers []Column, list string) ([]Value, error) {
	p := &parser{tokens: token.FindAllString(list, -1)}
	var values []Value
	for len(p.tokens) > 0 && p.err == nil {
		var value Value
		at := len(values)
		if len(p.tokens) > 2 && p.tokens[1] == "=" {
			value.Name, p.tokens = p.tokens[0], p.tokens[2:]
			at = slices.IndexFunc(markers, func(c Column) bool { return c.Name == value.Name })
		}
		t := Type{Name: "blob"}
		if at >= 0 && at < len(markers) {
			t = markers[at].Type
		}
		if value.Unset = p.accept("unset"); !value.Unset {
			value.Bytes = p.value(t)
		}
		values = append(values, value)
		p.accept(",")
	}
	if p.err != nil {
		return nil, fmt.Errorf("binding %s to %s: %w", list, describe(markers), p.err)
	}
	return values, nil
}

type parser struct {
	tokens []string
	err    error
}

func (p *parser) next() string {
	if len(p.tokens) == 0 {
		p.err = errors.Join(p.err, errors.New("the values end early"))
		return ""
	}
	next := p.tokens[0]
	p.tokens = p.tokens[1:]
	return next
}

func (p *parser) accept(token string) bool {
	found := len(p.tokens) > 0 && p.tokens[0] == token
	if found {
		p.next()
	}
	return found
}

func (p *parser) value(t Type) []byte {
	var cell []byte
	var err error
	switch first := p.next(); {
	case first == "null":
	case strings.HasPrefix(first, "0x"):
		cell, err = hex.AppendDecode([]byte{}, []byte(first[2:]))
	case len(t.Parts) == 0:
		cell, err = parseNative(t.Name, first)
	case first != brackets[t.Name][:1]:
		err = fmt.Errorf("%s does not begin a %s", first, t)
	default:
		cell = p.parts(t)
	}
	p.err = errors.Join(p.err, err)
	return cell
}

// parts takes the fields of a user type in their declared order.
func (p *parser) parts(t Type) []byte {
	cell, count := buffer{}, 0
	for ; p.err == nil && !p.accept(brackets[t.Name][1:]); count++ {
		switch {
		case t.Name == "vector":
			cell = append(cell, p.value(t.Parts[0])...)
		case t.Name == "list" || t.Name == "set":
			cell = cell.bytes(p.value(t.Parts[0]))
		case t.Name == "map":
			cell = cell.bytes(p.value(t.Parts[0]))
			p.accept(":")
			cell = cell.bytes(p.value(t.Parts[1]))
		case count < len(t.Parts) && (t.Name == "tuple" || p.accept(t.Fields[count]) && p.accept(":")):
			cell = cell.bytes(p.value(t.Parts[count]))
		default:
			p.err = fmt.Errorf("field %d does not fit %s", count+1, t)
		}
		p.accept(",")
	}
	if t.Name == "list" || t.Name == "set" || t.Name == "map" {
		return append(buffer{}.int(count), cell...)
	}
	return cell
}
