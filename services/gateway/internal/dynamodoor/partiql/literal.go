package partiql

import (
	"slices"
	"strings"

	"github.com/hengedb/henge/pkg/dynamojson"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/expression"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/refusal"
)

var errParameters = refusal.Invalid("Number of parameters in request and statement don't match.")

// literal reads a value or a parameter. After a failure it returns null.
func (p *parser) literal() value.Value {
	v := nested(p, p.anyLiteral)
	switch {
	case len(v) > limits.RowBytes:
		p.fail(dynamojson.ErrTooLarge)
	case p.err == nil && v.Depth() > limits.Nesting:
		p.fail(dynamojson.ErrTooDeep)
	}
	if p.err != nil {
		return value.NewNull()
	}
	return v
}

func (p *parser) anyLiteral() value.Value {
	switch {
	case p.next().kind == text:
		return expression.Field(p.take().text)
	case p.accept("?"):
		if len(p.parameters) == 0 {
			p.fail(errParameters)
			return nil
		}
		v := p.parameters[0]
		p.parameters = p.parameters[1:]
		return v
	case p.sees("TRUE"), p.sees("FALSE"):
		return value.NewBoolean(strings.EqualFold(p.take().text, "TRUE"))
	case p.accept("NULL"):
		return value.NewNull()
	case p.accept("["):
		return value.NewList(until(p, "]", p.literal)...)
	case p.accept("<<"):
		return p.set(until(p, ">>", p.literal))
	case p.sees("{"):
		return dynamojson.MapOf(p.attributes())
	default:
		return p.number()
	}
}

func (p *parser) number() value.Value {
	sign := ""
	if p.sees("-") || p.sees("+") {
		sign = p.take().text
	}
	if p.next().kind != number {
		p.unexpected("a value")
	}
	v, err := dynamojson.ParseNumber(sign + p.take().text)
	if err != nil {
		p.fail(err)
	}
	return v
}

func (p *parser) set(members []value.Value) value.Value {
	set, err := value.NewSet(members...)
	switch {
	case len(members) == 0:
		p.fail(refusal.Parameter("Empty bags are not supported"))
	case err != nil || !dynamojson.TypeOf(set).Set():
		p.fail(refusal.Parameter("Unsupported data type in Bag. DynamoDB only supports either numbers, strings or binaries in bags"))
	case set.Len() < len(members):
		p.fail(dynamojson.Duplicates(members))
	}
	return set
}

// attributes reads a map, and sorts it by name.
func (p *parser) attributes() schema.Row {
	p.expect("{")
	row := schema.Row(until(p, "}", func() schema.Field {
		name := p.literal()
		if name.Kind() != value.Text {
			p.malformed("The name of an attribute must be a string")
		}
		p.expect(":")
		return schema.Field{Name: string(name.Bytes()), Value: p.literal()}
	}))
	slices.SortFunc(row, func(a, b schema.Field) int { return strings.Compare(a.Name, b.Name) })
	for i := 1; i < len(row); i++ {
		if row[i].Name == row[i-1].Name {
			p.malformed("A map has the key %.40q twice", row[i].Name)
		}
	}
	return row
}
