package dynamojson_test

import (
	"encoding/json"
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/go-faster/jx"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/hengedb/henge/pkg/dynamojson"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/test/generate"
)

func encode(v value.Value) string {
	var e jx.Encoder
	dynamojson.EncodeValue(&e, v)
	return e.String()
}

func decode(text string) (value.Value, error) { return dynamojson.DecodeValue(jx.DecodeStr(text)) }

func nested(levels int) string {
	return strings.Repeat(`{"L":[`, levels) + strings.Repeat(`]}`, levels)
}

func TestValuesAreReadExactlyAndWrittenCanonically(t *testing.T) {
	digits := strings.Repeat("9", limits.NumberDigits)
	for text, canonical := range map[string]string{
		`{"S":""}`:                   `{"S":""}`,
		`{"S":"\u00e9\ud83d\ude00"}`: `{"S":"é😀"}`,
		`{"N":"+002.50e2"}`:          `{"N":"250"}`,
		`{"N":"-0"}`:                 `{"N":"0"}`,
		`{"N":".5"}`:                 `{"N":"0.5"}`,
		`{"N":"` + digits + `"}`:     `{"N":"` + digits + `"}`,
		`{"B":""}`:                   `{"B":""}`,
		`{"BOOL":false,"S":null}`:    `{"BOOL":false}`,
		`{"NULL":true}`:              `{"NULL":true}`,
		`{"NS":["11","-3","8"]}`:     `{"NS":["-3","8","11"]}`,
		`{"BS":["kA==","cA=="]}`:     `{"BS":["cA==","kA=="]}`,
		`{"SS":["b",""]}`:            `{"SS":["","b"]}`,
		nested(limits.Nesting):       nested(limits.Nesting),
		`{"M":{"b":{"N":"1"},"\u0061":{"M":{}},"b":{"N":"2"}}}`: `{"M":{"a":{"M":{}},"b":{"N":"2"}}}`,
	} {
		v, err := decode(text)
		require.NoError(t, err, text)
		require.Equal(t, canonical, encode(v))
	}
}

func TestInvalidValueIsRefusedAndSkipped(t *testing.T) {
	for text, message := range map[string]string{
		`{}`:                                   "AttributeValue is empty",
		`null`:                                 "AttributeValue is empty",
		`{"s":"a"}`:                            "AttributeValue is empty",
		`{"S":"a","N":"1"}`:                    "more than one datatypes",
		`{"NULL":false}`:                       "must have the value of true",
		`{"N":""}`:                             "cannot be converted",
		`{"N":" 1"}`:                           "cannot be converted",
		`{"N":"NaN"}`:                          "cannot be converted",
		`{"N":"0x10"}`:                         "cannot be converted",
		`{"N":"1e126"}`:                        "Number overflow",
		`{"N":"1e-131"}`:                       "Number underflow",
		`{"SS":[]}`:                            "may not be empty",
		`{"BS":[]}`:                            "should not be empty",
		`{"NS":["200","2e2"]}`:                 "contains duplicates",
		`{"L":[{"M":{"a":{}}},{"S":"after"}]}`: "AttributeValue is empty",
		`{"N":"` + strings.Repeat("1", limits.NumberDigits+1) + `"}`: "more than 38 significant digits",
		`{"S":"` + strings.Repeat("x", limits.RowBytes) + `"}`:       "Item size",
		nested(limits.Nesting + 1):                                   "Nesting Levels",
	} {
		d := jx.DecodeStr(text + " true")
		_, err := dynamojson.DecodeValue(d)
		require.ErrorAs(t, err, new(dynamojson.Invalid), "%.80s", text)
		require.ErrorContains(t, err, message)
		require.Equal(t, jx.Bool, d.Next(), "%.80s", text)
	}
}

func TestMalformedValueIsNotCalledInvalid(t *testing.T) {
	for _, text := range []string{``, `"a"`, `{"S":"a"`, `{"N":1}`, `{"B":"*"}`, `{"SS":[null]}`, `{"L":{}}`, "{\"S\":\"\xff\"}", "{\"M\":{\"\xff\":{\"S\":\"\"}}}"} {
		_, err := decode(text)
		require.Error(t, err, text)
		require.NotErrorAs(t, err, new(dynamojson.Invalid), text)
	}
}

func TestItemIsSortedAndItsNamesAreNotEmpty(t *testing.T) {
	item, err := dynamojson.DecodeItem(jx.DecodeStr(`{"b":{"N":"1"},"a\n":{"S":"x"}}`))
	require.NoError(t, err)
	var e jx.Encoder
	dynamojson.EncodeItem(&e, item)
	require.Equal(t, `{"a\n":{"S":"x"},"b":{"N":"1"}}`, e.String())

	_, err = dynamojson.DecodeItem(jx.DecodeStr(`{"a":{"N":"1"},"":{"S":"x"}}`))
	require.ErrorContains(t, err, "Empty attribute name")
}

func TestKindsThatDynamoDBLacksAreShownAsItsOwn(t *testing.T) {
	date, err := value.Parse(value.Date, "2024-01-31")
	require.NoError(t, err)
	for shown, v := range map[string]value.Value{
		`{"S":"2024-01-31"}`:                 date,
		`{"SS":["2024-01-31"]}`:              value.Pack(value.Set, []value.Value{date}),
		`{"L":[]}`:                           value.Pack(value.Set, nil),
		`{"L":[{"N":"1.5"}]}`:                value.NewTuple(value.NewDouble(1.5)),
		`{"S":"NaN"}`:                        value.NewDouble(math.NaN()),
		`{"M":{"2024-01-31":{"NULL":true}}}`: value.Pack(value.Map, []value.Value{date, value.NewNull()}),
	} {
		require.Equal(t, shown, encode(v))
	}
}

func TestAttributeValuesRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		v := generate.Attribute(t, 3)
		text := encode(v)
		require.True(t, json.Valid([]byte(text)), text)
		decoded, err := decode(text)
		require.NoError(t, err, text)
		require.Equal(t, v, decoded, text)
	})
}

func FuzzDecodeItem(f *testing.F) {
	for _, content := range []string{
		`{"S":"\u00e9"}`, `{"N":"-1.50e3"}`, `{"B":"AP8="}`, `{"NULL":true}`, `{"BOOL":false}`, `{"NS":["1","1.0"]}`, `{"SS":["a","b"]}`,
		`{"BS":[""]}`, `{"M":{"a":{"L":[{},{"N":"x"}]}}}`, `{"N":"1e999999999999"}`, `{"S":`, nested(limits.Nesting + 1),
	} {
		f.Add(`{"a":` + content + `}`)
	}
	f.Fuzz(func(t *testing.T, text string) {
		item, err := dynamojson.DecodeItem(jx.DecodeStr(text))
		if errors.As(err, new(dynamojson.Invalid)) {
			require.NoError(t, jx.DecodeStr(text).Skip(), "only well-formed JSON is called invalid")
		}
		if err != nil {
			return
		}
		for _, field := range item {
			checked, err := value.FromProto(field.Value.Proto())
			require.NoError(t, err)
			require.Equal(t, field.Value, checked)
		}
		var e jx.Encoder
		dynamojson.EncodeItem(&e, item)
		again, err := dynamojson.DecodeItem(jx.DecodeBytes(e.Bytes()))
		require.NoError(t, err)
		require.Equal(t, item, again)
	})
}
