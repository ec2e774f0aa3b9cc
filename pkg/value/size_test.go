package value_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
	"github.com/hengedb/henge/pkg/value"
)

func TestSizesAreDynamoDBs(t *testing.T) {
	text, number := client.Text, client.Number
	for v, size := range map[*hengev1.Value]int{
		text(""): 0, text("héllo"): 6, client.Blob([]byte{1, 2, 3}): 3, client.Boolean(false): 1, client.Null(): 1,
		number("0"): 1, number("42"): 2, number("-42"): 3, number("123"): 3, number("1200"): 2, number("1e100"): 2,
		number("0.0012"): 2, number("1.5"): 3, number("10.05"): 3, number("-100.500"): 5, number("12345678901234567890123456789012345678"): 20,
		client.List(): 3, client.List(text("ab"), number("42")): 3 + 2 + 2 + 2,
		client.Document(nil): 3, client.Document(map[string]*hengev1.Value{"abc": client.List(client.Null())}): 3 + 3 + 5 + 1,
		client.Set(text("ab"), text("c")): 3, client.Set(number("1"), number("-1")): 5,
	} {
		converted, err := value.FromProto(v)
		require.NoError(t, err)
		require.Equal(t, size, converted.Size(), "%v", v)
	}
}

func TestTheKindsOfCQLCountAsTheyAreSerialized(t *testing.T) {
	for _, c := range []struct {
		kind value.Kind
		text string
		size int
	}{
		{value.Tinyint, "1", 1}, {value.Int, "1", 4}, {value.Bigint, "1", 8}, {value.Double, "1", 8}, {value.Varint, "65536", 3},
		{value.Decimal, "1.50", 4 + 2}, {value.Date, "2020-01-01", 4}, {value.Inet, "10.0.0.1", 4}, {value.Duration, "0mo1d0ns", 3},
	} {
		v, err := value.Parse(c.kind, c.text)
		require.NoError(t, err)
		require.Equal(t, c.size, v.Size(), c.kind)
		require.Equal(t, 4+c.size, value.NewTuple(v).Size())
	}
}
