package keys_test

import (
	"bytes"
	"cmp"
	"math"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/test/generate"
)

// The tokens are those that Murmur3Partitioner of Apache Cassandra 5.0.9 gives.
func TestTokensAreCassandras(t *testing.T) {
	parse := func(kind value.Kind, text string) value.Value {
		v, err := value.Parse(kind, text)
		require.NoError(t, err)
		return v
	}
	one, two := parse(value.Int, "1"), parse(value.Int, "2")
	for want, key := range map[int64]value.Value{
		-8839064797231613815: parse(value.Text, "a"),
		1515626995522033100:  parse(value.Text, "Seattle"),
		5467490433528156583:  parse(value.Text, "0123456789abcdef"),
		2840380605349454238:  parse(value.Text, "héllo wörld"),
		-7168065585092044380: parse(value.Text, "日本語のテキストです"),
		-4069959284402364209: one,
		7297452126230313552:  parse(value.Int, "-1"),
		-7477893769506125003: parse(value.Bigint, "-2013"),
		4710863065881310057:  parse(value.Smallint, "-300"),
		8838127006712946739:  parse(value.Tinyint, "-3"),
		5048724184180415669:  parse(value.Varint, "0"),
		-5553052187789492088: parse(value.Varint, "128"),
		-5284281814142962636: parse(value.Varint, "-128"),
		7965412786603682042:  parse(value.Varint, "-129"),
		-8070371983895062885: parse(value.Varint, "123456789012345678901234567890"),
		8724563824778919418:  parse(value.Decimal, "1.10"),
		-8071716173980003115: parse(value.Decimal, "-0.001"),
		5956218730018318302:  parse(value.Number, "200"), // As the decimal 2E+2.
		-1053995578166525164: parse(value.Number, "2013"),
		731613433076368549:   parse(value.Float, "1.5"),
		1244218993123795200:  parse(value.Double, "-2.25"),
		8849112093580131862:  value.NewBoolean(true),
		8709879259595493210:  parse(value.Timestamp, "1378080000123"),
		-765994672030311617:  parse(value.Date, "1969-12-31"),
		1776994216341156591:  parse(value.Time, "12:34:56.789"),
		3078397264688283949:  parse(value.UUID, "f47ac10b-58cc-4372-a567-0e02b2c3d479"),
		1814919975521329373:  parse(value.TimeUUID, "d2177dd0-eaa2-11de-a572-001b779c76e3"),
		-669455949992171366:  parse(value.Inet, "192.0.2.1"),
		7690651592769139653:  parse(value.Inet, "2001:db8::1"),
		-7321538233726735308: value.NewList(one, two),
		-5264617459971285519: value.Pack(value.Map, []value.Value{parse(value.Text, "a"), one}),
		8177437510739353979:  value.NewTuple(one, value.NewNull(), parse(value.Text, "x")),
	} {
		require.Equal(t, want, keys.Token([]value.Value{key}), "%s %s", key.Kind(), key)
	}
	require.Equal(t, int64(8128123536743644428), keys.Token([]value.Value{parse(value.Text, "Seattle"), parse(value.Int, "2013")}))
}

type row struct {
	table      uint64
	partition  value.Value
	clustering []value.Value
	key        []byte
}

func TestKeysSortByTableTokenAndClustering(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		descending := rapid.SliceOfN(rapid.Bool(), 1, 3).Draw(t, "descending")
		types := make([]value.Type, len(descending))
		for i := range types {
			types[i] = generate.Type(t, 1)
		}
		draw := func() (r row) {
			r.table, r.partition = rapid.Uint64Range(255, 256).Draw(t, "table"), generate.Value(t, value.Type{Kind: value.Boolean})
			head := keys.Partition(r.table, []value.Value{r.partition})
			r.key = keys.Rows(head)
			for i, of := range types {
				r.clustering = append(r.clustering, generate.Value(t, of))
				r.key = keys.AppendClustering(r.key, r.clustering[i], descending[i])
			}

			token := keys.Token([]value.Value{r.partition})
			require.IsIncreasing(t, [][]byte{keys.TokenStart(r.table, token), head, r.key, keys.PartitionEnd(head), keys.TokenEnd(r.table, token)})
			require.Equal(t, len(head), keys.Split(r.key))
			require.Equal(t, value.NewTuple(r.partition), keys.PartitionKey(r.key))
			require.True(t, value.Equal(value.NewTuple(r.clustering...), value.NewTuple(keys.ClusteringKey(r.key, descending)...)))
			return r
		}
		for range 20 {
			a, b := draw(), draw()
			want := cmp.Or(cmp.Compare(a.table, b.table), cmp.Compare(keys.Token([]value.Value{a.partition}), keys.Token([]value.Value{b.partition})))
			for i := range types {
				order := value.Compare(a.clustering[i], b.clustering[i])
				if descending[i] {
					order = -order
				}
				want = cmp.Or(want, order)
			}
			require.Equal(t, want, bytes.Compare(a.key, b.key))
		}
	})
}

// Pebble compares whole keys by bytes, but files them by Split, and it makes up shortened ones.
func TestSplitAgreesWithByteOrderOnAnyKey(t *testing.T) {
	prefix := keys.TokenStart(1, 0)
	anyKey := rapid.Map(rapid.SliceOfN(rapid.ByteRange(0, 2), 0, 7), func(tail []byte) []byte { return append(bytes.Clone(prefix), tail...) })
	rapid.Check(t, func(t *rapid.T) {
		for range 50 {
			a, b := anyKey.Draw(t, "a"), anyKey.Draw(t, "b")
			i, j := keys.Split(a), keys.Split(b)
			require.Equal(t, bytes.Compare(a, b), cmp.Or(bytes.Compare(a[:i], b[:j]), bytes.Compare(a[i:], b[j:])))
		}
	})
}

func TestSegmentsCoverTheRingEvenly(t *testing.T) {
	for _, total := range []int{1, 2, 3, 16, 1000} {
		next := int64(math.MinInt64)
		for i := range total {
			first, last := keys.Segment(i, total)
			require.Equal(t, next, first)
			require.InEpsilon(t, math.Exp2(64)/float64(total), float64(last)-float64(first), 1e-9)
			next = last + 1
		}
		require.Equal(t, int64(math.MinInt64), next)
	}
}
