package value_test

import (
	"bytes"
	"cmp"
	"math"
	"math/big"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/test/generate"
)

// plainCompare is the order of values, written with no thought of bytes.
func plainCompare(a, b value.Value) int {
	switch a.Kind() {
	case value.Number, value.Decimal, value.Varint:
		x, _ := new(big.Rat).SetString(a.String())
		y, _ := new(big.Rat).SetString(b.String())
		return x.Cmp(y)
	case value.Bigint, value.Int, value.Smallint, value.Tinyint, value.Timestamp, value.Date, value.Time:
		return cmp.Compare(a.Integer(), b.Integer())
	case value.Float, value.Double:
		x, y := a.Float64(), b.Float64()
		if math.IsNaN(x) || math.IsNaN(y) {
			return cmp.Compare(y, x) // Go puts NaN first, and Cassandra last.
		}
		return cmp.Or(cmp.Compare(x, y), cmp.Compare(math.Copysign(1, x), math.Copysign(1, y)))
	case value.UUID, value.TimeUUID:
		return cmp.Or(cmp.Compare(uuidHead(a), uuidHead(b)), slices.CompareFunc(a.Bytes()[8:], b.Bytes()[8:], func(x, y byte) int {
			if a.Kind() == value.TimeUUID {
				return cmp.Compare(int8(x), int8(y))
			}
			return cmp.Compare(x, y)
		}))
	case value.List, value.Set, value.Map, value.Tuple:
		return slices.CompareFunc(slices.Collect(a.Elements()), slices.Collect(b.Elements()), plainCompare)
	default:
		return bytes.Compare(a.Bytes(), b.Bytes())
	}
}

func uuidHead(v value.Value) string {
	text := v.String()
	if text[14] == '1' {
		return text[14:18] + text[9:13] + text[:8]
	}
	return text[14:15] + text[:18]
}

func TestSortKeysOrderAsValuesDo(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		of := generate.Type(t, 2)
		for range 20 {
			a, b := generate.Value(t, of), generate.Value(t, of)
			keyA, keyB := value.AppendSortKey(nil, a), value.AppendSortKey(nil, b)
			want := plainCompare(a, b)
			require.Equal(t, want, bytes.Compare(keyA, keyB), "%s against %s", a, b)
			require.Equal(t, want, value.Compare(a, b))
			require.Equal(t, want == 0, bytes.HasPrefix(keyA, keyB), "no key is a prefix of another")
		}
	})
}

func TestSortKeysDecode(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			v := generate.Value(t, generate.Type(t, 2))
			decoded, rest := value.CutSortKey(append(value.AppendSortKey(nil, v), "rest"...))
			require.Equal(t, "rest", string(rest))
			require.Zero(t, plainCompare(v, decoded))
			if v.SurvivesSortKey() {
				require.Equal(t, v, decoded)
			}
		}
	})
}

// The orders are those that the comparators of Apache Cassandra 5.0.9 give.
func TestOrderIsCassandras(t *testing.T) {
	for kind, ascending := range map[value.Kind][]string{
		value.UUID: {
			"ffffffff-0000-1000-8000-000000000000", "00000000-0001-1000-8000-000000000000", "00000000-0000-1001-8000-000000000000",
			"ffffffff-ffff-3fff-8000-000000000000", "047ac10b-58cc-4372-2567-0e02b2c3d479", "047ac10b-58cc-4372-a567-0e02b2c3d479",
			"f47ac10b-58cc-4372-a567-0e02b2c3d479", "00000000-0000-5000-8000-000000000000",
		},
		value.TimeUUID: {
			"ffffffff-0000-1000-8000-000000000000", "00000000-0001-1000-8080-000000000000", "00000000-0001-1000-8000-000000000000",
			"00000000-0001-1000-807f-000000000000", "00000000-0001-1000-7f00-000000000000", "00000000-0000-1001-8000-000000000000",
		},
		value.Double:    {"-Infinity", "-1.5", "-0.0", "0.0", "1e-300", "Infinity", "NaN"},
		value.Inet:      {"::1", "10.0.0.1", "2001:db8::1", "200.0.0.1"},
		value.Date:      {"1969-12-31", "1970-01-01", "2030-01-01"},
		value.Timestamp: {"-5", "0", "5"},
	} {
		for i := 1; i < len(ascending); i++ {
			require.Negative(t, value.Compare(parse(t, kind, ascending[i-1]), parse(t, kind, ascending[i])), "%s before %s", ascending[i-1], ascending[i])
		}
	}
}

func TestNumbersOfDifferentKindsCompareByValue(t *testing.T) {
	require.Zero(t, value.CompareNumeric(parse(t, value.Int, "5"), parse(t, value.Decimal, "5.00")))
	require.Zero(t, value.CompareNumeric(parse(t, value.Float, "0.1"), parse(t, value.Number, "0.1")))
	require.Negative(t, value.CompareNumeric(parse(t, value.Double, "-Inf"), parse(t, value.Number, "-9e125")))
	require.Positive(t, value.CompareNumeric(parse(t, value.Bigint, "9007199254740993"), parse(t, value.Double, "9007199254740992")))
	require.Positive(t, value.CompareNumeric(parse(t, value.Double, "NaN"), parse(t, value.Float, "Inf")))
}
