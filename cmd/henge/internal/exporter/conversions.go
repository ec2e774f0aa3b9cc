package exporter

import (
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/hengedb/henge/pkg/dynamojson"
	"github.com/hengedb/henge/pkg/value"
)

// namedConversions bounds the notes, and the memory, for a table of ever new attribute names.
const namedConversions = 100

// conversion is a kind of value in a column, and the type as which DynamoDB gets it.
type conversion struct {
	column string
	from   value.Kind
	to     dynamojson.Type
}

// conversions counts the values that changed their type, in the order that they were first met.
type conversions struct {
	named  []conversion
	counts []int
	others int
}

func (c *conversions) add(column string, from, to value.Value) {
	next := conversion{column, from.Kind(), dynamojson.TypeOf(to)}
	switch i := slices.Index(c.named, next); {
	case i >= 0:
		c.counts[i]++
	case len(c.named) < namedConversions:
		c.named, c.counts = append(c.named, next), append(c.counts, 1)
	default:
		c.others++
	}
}

func (c *conversions) report(options *Options) {
	for i, next := range c.named {
		detail := ""
		switch {
		case next.from == value.Map:
			detail = ", with text for keys"
		case next.from.Numeric() && next.to == dynamojson.String:
			detail = ", since N cannot hold such a number"
		}
		options.note("column %.80q: wrote %s as DynamoDB's %s%s", next.column, english.Plural(c.counts[i], next.from.String()+" value", ""), next.to, detail)
	}
	if c.others > 0 {
		options.note("%s changed type too", english.Plural(c.others, "other value", ""))
	}
}
