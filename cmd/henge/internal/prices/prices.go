// Package prices reads a user's price list, and turns units and bytes into money, in exact decimals.
package prices

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/cockroachdb/apd/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	currencyKey = "currency"
	readKey     = "per_million_read_units"
	writeKey    = "per_million_write_units"
	storageKey  = "per_gib_month"

	maxFileBytes = 64 << 10
)

var (
	keys = []string{currencyKey, readKey, writeKey, storageKey}

	priceForm    = regexp.MustCompile(`^(\d{1,18}|\d{0,18}\.\d{1,18})$`)
	currencyForm = regexp.MustCompile(`^[\pL\p{Sc}]{1,16}$`)
)

// List is a price list.
type List struct {
	Currency string
	prices   map[string]*apd.Decimal
}

// Read parses lines of KEY = VALUE, in which # starts a comment. Every key is required, so that nothing
// is free by oversight.
func Read(file io.Reader) (*List, error) {
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxFileBytes+1))
	if err != nil {
		return nil, err
	}
	if len(text) > maxFileBytes {
		return nil, errors.New("it is too large to be a price list")
	}
	l, missing := &List{prices: map[string]*apd.Decimal{}}, slices.Clone(keys)
	for n, line := range strings.Split(string(text), "\n") {
		line, _, _ = strings.Cut(line, "#")
		key, value, found := strings.Cut(line, "=")
		switch key = strings.TrimSpace(key); {
		case key == "" && !found:
			continue
		case !found:
			err = fmt.Errorf("%.60q is not KEY = VALUE, as in %s = 0.125", key, readKey)
		case !slices.Contains(keys, key):
			err = fmt.Errorf("there is no key %.60q; use %s", key, strings.Join(keys, ", "))
		case !slices.Contains(missing, key):
			err = fmt.Errorf("%s is given twice", key)
		default:
			err = l.set(key, strings.TrimSpace(value))
		}
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", n+1, err)
		}
		missing = slices.DeleteFunc(missing, func(other string) bool { return other == key })
	}
	if len(missing) > 0 {
		return nil, fmt.Errorf("it lacks %s; give each as KEY = VALUE, with a price of 0 for what is free", strings.Join(missing, ", "))
	}
	return l, nil
}

func (l *List) set(key, value string) (err error) {
	if len(value) >= 2 && value[0] == '"' && value[len(value)-1] == '"' {
		value = value[1 : len(value)-1]
	}
	switch {
	case key == currencyKey && !currencyForm.MatchString(value):
		return fmt.Errorf("a currency is up to 16 letters or signs, such as USD or €, not %.40q", value)
	case key == currencyKey:
		l.Currency = value
	case strings.HasPrefix(value, "-"):
		return fmt.Errorf("%s cannot be negative, as %.40q is", key, value)
	case !priceForm.MatchString(value):
		return fmt.Errorf("%s is a plain decimal such as 0.25, with up to 18 digits on each side of the point, not %.40q", key, value)
	default:
		l.prices[key], _, err = apd.NewFromString(value)
	}
	return err
}

// Money is an exact amount. The zero Money is nothing.
type Money struct{ amount apd.Decimal }

// exact has room for any product of a price and a count, and any sum of those. So no operation can fail.
var exact = apd.BaseContext.WithPrecision(200)

// OfUnits returns what units cost.
func (l *List) OfUnits(read, write float64) Money {
	return l.of(readKey, decimalOf(read), 1e6).Plus(l.of(writeKey, decimalOf(write), 1e6))
}

// OfStorage returns what bytes cost for a month.
func (l *List) OfStorage(bytes uint64) Money {
	amount, _, _ := apd.NewFromString(strconv.FormatUint(bytes, 10))
	return l.of(storageKey, amount, 1<<30)
}

// decimalOf is exact for units, which are multiples of a half.
func decimalOf(units float64) *apd.Decimal {
	amount, _ := new(apd.Decimal).SetFloat64(units)
	return amount
}

// of divides by a product of twos and fives, which leaves a finite decimal.
func (l *List) of(key string, amount *apd.Decimal, per int64) (m Money) {
	_, _ = exact.Mul(&m.amount, amount, l.prices[key])
	_, _ = exact.Quo(&m.amount, &m.amount, apd.New(per, 0))
	m.amount.Reduce(&m.amount)
	return m
}

// Plus returns the sum.
func (m Money) Plus(other Money) (sum Money) {
	_, _ = exact.Add(&sum.amount, &m.amount, &other.amount)
	return sum
}

// Rounded returns the nearest amount with that many decimal places.
func (m Money) Rounded(places int32) (rounded Money) {
	_, _ = exact.Quantize(&rounded.amount, &m.amount, -places)
	return rounded
}

// String has every digit, and no exponent.
func (m Money) String() string {
	reduced, _ := new(apd.Decimal).Reduce(&m.amount)
	return reduced.Text('f')
}

// MarshalText makes it a JSON string, which no reader rounds.
func (m Money) MarshalText() ([]byte, error) { return []byte(m.String()), nil }
