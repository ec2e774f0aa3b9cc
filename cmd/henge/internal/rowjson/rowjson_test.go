package rowjson_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/hengedb/henge/cmd/henge/internal/rowjson"
	"github.com/hengedb/henge/cmd/henge/internal/tabledef"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/pkg/value"
	_ "github.com/hengedb/henge/test/seeded"
)

var scalars = map[value.Kind][]string{
	value.Boolean:   {"true", "false"},
	value.Text:      {"", "a\"\\\n\x00\x1b😀", "1", "null"},
	value.Blob:      {"", "AP8="},
	value.Number:    {"0", "-1e-130", "99999999999999999999999999999999999999"},
	value.Bigint:    {"-9223372036854775808", "9007199254740993"},
	value.Int:       {"-1", "2147483647"},
	value.Smallint:  {"-32768"},
	value.Tinyint:   {"127"},
	value.Varint:    {"1e60", "-1"},
	value.Decimal:   {"1.10", "1E+5", "0.000", "-1E-200"},
	value.Float:     {"0.1", "NaN", "-Inf", "-0"},
	value.Double:    {"5e-324", "NaN", "+Inf", "-0", "1e21"},
	value.Timestamp: {"2024-01-31T09:00:00.001Z", "9223372036854775807", "-9223372036854775808"},
	value.Date:      {"0001-01-01", "-2147483648"},
	value.Time:      {"00:00:00", "23:59:59.999999999"},
	value.Duration:  {"1mo2d3ns", "-1mo0d-3ns"},
	value.UUID:      {"f47ac10b-58cc-4372-a567-0e02b2c3d479"},
	value.TimeUUID:  {"c232ab00-9414-11ec-b3c8-9f6bdeced846"},
	value.Inet:      {"192.0.2.1", "::ffff:192.0.2.1"},
}

func drawType(t *rapid.T, depth int) value.Type {
	first, last := value.Boolean, value.Inet
	if depth > 0 && rapid.Bool().Draw(t, "nested") {
		first, last = value.List, value.Tuple
	}
	kind := value.Kind(rapid.IntRange(int(first), int(last)).Draw(t, "kind"))
	drawn := value.Type{Kind: kind}
	for range map[value.Kind]int{value.List: 1, value.Set: 1, value.Map: 2, value.Tuple: 2}[kind] {
		drawn.Elements = append(drawn.Elements, drawType(t, depth-1))
	}
	return drawn
}

func drawValue(t *rapid.T, of value.Type) value.Value {
	if !of.Kind.Nested() {
		v, err := value.Parse(of.Kind, rapid.SampledFrom(scalars[of.Kind]).Draw(t, "scalar"))
		require.NoError(t, err)
		return v
	}
	count := 1
	if of.Kind != value.Tuple {
		count = rapid.IntRange(0, 2).Draw(t, "count")
	}
	var elements []value.Value
	for range count {
		for _, element := range of.Elements {
			elements = append(elements, drawValue(t, element))
		}
	}
	if of.Kind == value.Map && count == 2 && value.Equal(elements[0], elements[2]) {
		elements = elements[:2]
	}
	v, err := value.NewNested(of.Kind, elements)
	require.NoError(t, err)
	return v
}

func TestEveryValueRoundTrips(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		table := &hengev1.Table{Open: true}
		row := tabledef.Row{}
		for _, name := range []string{"a", "b", "c", "d"} {
			drawn := drawType(t, 2)
			table.Columns = append(table.Columns, &hengev1.Column{Name: name, Type: drawn.String()})
			row[name] = drawValue(t, drawn)
		}
		row["null"] = value.NewNull()

		// Plain JSON needs the columns' types, and typed JSON needs nothing.
		for form, definition := range map[rowjson.Form]*hengev1.Table{rowjson.Plain: table, rowjson.Typed: {Open: true}} {
			parsed, err := tabledef.New(definition)
			require.NoError(t, err)
			line := form.AppendRow(nil, row, parsed.Names(row))
			require.True(t, json.Valid(line), "%s", line)
			decoded, err := form.DecodeRow(line, parsed)
			require.NoError(t, err, "%s", line)
			require.Equal(t, row, decoded, "%s", line)
		}
	})
}

func TestMalformedTypedValues(t *testing.T) {
	for _, text := range []string{
		`1`, `{}`, `{"any":"1"}`, `{"int":1}`, `{"int":"1","text":"1"}`, `{"tinyint":"128"}`, `{"list":"x"}`, `{"null":"x"}`,
		`{"map":[[{"int":"1"}]]}`, `{"map":[{"int":"1"}]}`, `{"set":[{"int":"1"},{"text":"1"}]}`,
		strings.Repeat(`{"list":[`, limits.Nesting+1) + strings.Repeat(`]}`, limits.Nesting+1),
	} {
		_, err := rowjson.Typed.Decode([]byte(text), value.Type{})
		require.Error(t, err, text)
	}
}

func TestCountOfValuesIsBounded(t *testing.T) {
	_, err := rowjson.Plain.Decode([]byte("["+strings.Repeat("null,", limits.RowBytes/2)+"null]"), value.Type{})
	require.ErrorContains(t, err, "too many values")
}

func TestIsNumberAgreesWithJSON(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for _, text := range rapid.SliceOfN(rapid.StringMatching(`[-+01.eE]{0,6}`), 50, 50).Draw(t, "texts") {
			require.Equal(t, json.Valid([]byte(text)), rowjson.IsNumber(text), text)
		}
	})
}
