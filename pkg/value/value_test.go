package value_test

import (
	"encoding/hex"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/test/generate"
)

func parse(t *testing.T, kind value.Kind, text string) value.Value {
	t.Helper()
	v, err := value.Parse(kind, text)
	require.NoError(t, err)
	return v
}

func TestValuesSurviveTheAPIAndText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			of := generate.Type(t, 2)
			v := generate.Value(t, of)

			back, err := value.FromProto(v.Proto())
			require.NoError(t, err)
			require.Equal(t, v, back)

			back, err = of.Conform(v)
			require.NoError(t, err)
			require.Equal(t, v, back)

			if !of.Kind.Nested() {
				back, err = value.Parse(of.Kind, v.String())
				require.NoError(t, err)
				require.Equal(t, v, back)
			}

			parsed, err := value.ParseType(of.String())
			require.NoError(t, err)
			require.Equal(t, of, parsed)
		}
	})
}

func TestNumbersAreCanonical(t *testing.T) {
	for text, want := range map[string]string{
		"2e2": "200", "200.00": "200", "+0200": "200", "-0": "0", "0e9": "0", ".50": "0.5", "-1E-3": "-0.001",
		strings.Repeat("9", 38) + "000": strings.Repeat("9", 38) + "000",
	} {
		require.Equal(t, want, parse(t, value.Number, text).String())
	}
	require.Equal(t, "1.10", parse(t, value.Decimal, "1.10").String())
	require.Equal(t, "0.0", parse(t, value.Decimal, "-0.0").String())
}

func TestInvalidScalarsAreRefusedNotRounded(t *testing.T) {
	for kind, texts := range map[value.Kind][]string{
		value.Number:    {"", "abc", "NaN", "Infinity", "1 ", "1e", ".-5", "0x10", strings.Repeat("9", 39), "1e126", "1e-131", "1e999999999", strings.Repeat("1", 1<<20)},
		value.Decimal:   {strings.Repeat("9", limits.BigDigits+1), "1e10001"},
		value.Varint:    {"1.5", "1e1000"},
		value.Int:       {"2147483648", "0.5"},
		value.Tinyint:   {"128", "-129"},
		value.Bigint:    {"9223372036854775808"},
		value.Float:     {"1e39"},
		value.Time:      {"-1", "86400000000000", "25:00:00"},
		value.Timestamp: {"2020-01-01T00:00:00.0001Z", "yesterday"},
		value.TimeUUID:  {"f47ac10b-58cc-4372-a567-0e02b2c3d479"},
		value.Duration:  {"1mo-1d0ns"},
		value.Inet:      {"fe80::1%eth0", "example"},
		value.Text:      {"\xff"},
	} {
		for _, text := range texts {
			_, err := value.Parse(kind, text)
			require.True(t, fault.Is(err, fault.WrongType, fault.LimitExceeded), "%s %.20q: %v", kind, text, err)
		}
	}
}

func TestConformChangesOnlyTheKindOfNumbers(t *testing.T) {
	five := parse(t, value.Number, "5")
	conformed, err := value.Type{Kind: value.List, Elements: []value.Type{{Kind: value.Int}}}.Conform(value.NewList(five))
	require.NoError(t, err)
	require.Equal(t, value.NewList(parse(t, value.Int, "5")), conformed)

	for name, v := range map[string]value.Value{
		"text": five, "int": parse(t, value.Text, "5"), "bigint": parse(t, value.Double, "NaN"),
		"set<int>": value.NewList(five), "list<int>": value.NewList(value.NewNull()), "tuple<int>": value.NewTuple(five, five),
		"vector<int, 2>": value.NewList(five), "ascii": parse(t, value.Text, "é"),
	} {
		of, err := value.ParseType(name)
		require.NoError(t, err)
		_, err = of.Conform(v)
		require.True(t, fault.Is(err, fault.WrongType), "%s took %s", name, v)
	}
}

func TestSetsAndMapsAreCanonical(t *testing.T) {
	one, two := parse(t, value.Number, "1"), parse(t, value.Number, "2")
	set, err := value.NewSet(two, one, parse(t, value.Number, "2.0"))
	require.NoError(t, err)
	require.Equal(t, "set(1, 2)", set.String())

	_, err = value.NewSet(one, parse(t, value.Text, "1"))
	require.ErrorContains(t, err, "one kind")
	_, err = value.NewMap(value.Entry{Key: one, Value: one}, value.Entry{Key: one, Value: two})
	require.ErrorContains(t, err, "twice")
}

func TestNestingIsBounded(t *testing.T) {
	v, name := value.NewNull().Proto(), "int"
	for depth := 1; depth <= limits.Nesting+1; depth++ {
		v, name = &hengev1.Value{Kind: &hengev1.Value_List{List: &hengev1.Values{Values: []*hengev1.Value{v}}}}, "list<"+name+">"
		_, valueErr := value.FromProto(v)
		_, typeErr := value.ParseType(name)
		require.Equal(t, depth > limits.Nesting, valueErr != nil, depth)
		require.Equal(t, depth > limits.Nesting, typeErr != nil, depth)
	}
}

func TestMalformedTypesAreRefused(t *testing.T) {
	for _, name := range []string{"", "null", "string", "list", "list<", "list<>", "list<int", "list<int>>", "list<int, int>", "map<int>", "int<int>", "frozen<int>", "frozen", "list<int> x", "list<int><int>"} {
		_, err := value.ParseType(name)
		require.True(t, fault.Is(err, fault.InvalidRequest), name)
	}
}

// The bytes are those that Apache Cassandra 5.0.9 gives. The tokens in pkg/keys check the other kinds.
func TestDurationsSerializeAsCassandras(t *testing.T) {
	for text, want := range map[string]string{
		"1mo2d3ns": "020406", "-14mo-300d-5000000000ns": "1b8257f2540be3ff", "0mo0d9223372036854775807ns": "0000fffffffffffffffffe",
	} {
		require.Equal(t, want, hex.EncodeToString(value.AppendSerialized(nil, parse(t, value.Duration, text))))
	}
}
