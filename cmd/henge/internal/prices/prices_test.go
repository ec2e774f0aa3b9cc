package prices

import (
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

const list = "currency = \"€\"\n\n# On demand.\nper_million_read_units = 0.1 # strong\nper_million_write_units=.2\nper_gib_month = 0.25\n"

func TestMoneyIsExact(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(list)
	require.NoError(t, err)
	for _, text := range []string{list, "\ufeff" + strings.ReplaceAll(list, "\n", "\r\n"), utf16} {
		l, err := Read(strings.NewReader(text))
		require.NoError(t, err)
		require.Equal(t, "€", l.Currency)
		require.Equal(t, "0.3", l.OfUnits(1e6, 1e6).String())
		require.Equal(t, "0.00000005", l.OfUnits(0.5, 0).String())
		require.Equal(t, "100000000.00000005", l.OfUnits(1e15+0.5, 0).String())
		require.Equal(t, "0", l.OfUnits(0, 0).Plus(Money{}).String())
		require.Equal(t, "1000", l.OfStorage(4000<<30).String())
		require.Equal(t, "0.00000000023283064365386962890625", l.OfStorage(1).String())
		require.Equal(t, "4294967295.99999999976716935634613037109375", l.OfStorage(math.MaxUint64).String())
		require.Equal(t, "0.000000698", l.OfStorage(3000).Rounded(9).String())
	}
}

func TestRefusalsNameTheLineAndTheCause(t *testing.T) {
	priced := func(price string) string { return strings.Replace(list, "0.25", price, 1) }
	for text, cause := range map[string]string{
		"":                                 "lacks currency, per_million_read_units",
		"currency = USD":                   "lacks per_million_read_units",
		list + "per_gb_month = 1":          `line 7: there is no key "per_gb_month"`,
		list + "per_gib_month = 1":         "line 7: per_gib_month is given twice",
		`{"currency": "USD"}`:              "is not KEY = VALUE",
		"currency = =1+1":                  "a currency is",
		priced("-1"):                       "line 6: per_gib_month cannot be negative",
		priced("0,25"):                     "plain decimal",
		priced("$1"):                       "plain decimal",
		priced("NaN"):                      "plain decimal",
		priced("1e999999"):                 "plain decimal",
		priced(""):                         "plain decimal",
		list + strings.Repeat("#", 70_000): "too large",
	} {
		_, err := Read(strings.NewReader(text))
		require.ErrorContains(t, err, cause)
	}
}
