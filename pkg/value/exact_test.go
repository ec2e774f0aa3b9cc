package value_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/value"
)

func TestNumbersOfAllKindsCompareAsDecimalsDo(t *testing.T) {
	numbers := []value.Value{value.NewDouble(math.Inf(1)), value.NewFloat(float32(math.Inf(-1)))}
	for _, digits := range []string{"0", "0.00", "1", "10", "1.10", "1.1", "0.011", "100.001", "99", "127"} {
		for _, form := range []string{digits, "-" + digits, digits + "e2", digits + "e-9", "-" + digits + "e30"} {
			for kind := value.Number; kind <= value.Double; kind++ {
				if v, err := value.Parse(kind, form); err == nil && v.String() != "-0" {
					numbers = append(numbers, v)
				}
			}
		}
	}
	for _, a := range numbers {
		for _, b := range numbers {
			if got, want := value.CompareNumeric(a, b), a.Decimal().Cmp(b.Decimal()); got != want {
				t.Fatalf("%s %s against %s %s gives %d, not %d", a.Kind(), a, b.Kind(), b, got, want)
			}
		}
	}
}

func TestComparingNumbersAllocatesNothing(t *testing.T) {
	number, err := value.Parse(value.Number, "123e100")
	require.NoError(t, err)
	double := value.NewDouble(0.5)
	require.Zero(t, testing.AllocsPerRun(10, func() {
		value.CompareNumeric(number, number)
		value.CompareNumeric(number, double)
	}))
}

func TestASetMakesEachSortKeyOnce(t *testing.T) {
	var members []value.Value
	for _, n := range rand.New(rand.NewPCG(1, 1)).Perm(2000) {
		member, err := value.Parse(value.Number, strconv.Itoa(n))
		require.NoError(t, err)
		members = append(members, member)
	}
	require.Less(t, testing.AllocsPerRun(1, func() { _, _ = value.NewSet(members...) }), float64(4*len(members)))
}

func TestNumbersThatExpandPastARowAreRefusedEarly(t *testing.T) {
	listOf := func(element *hengev1.Value) *hengev1.Value {
		// The last element is not valid, so reaching it would give another error.
		elements := append(slices.Repeat([]*hengev1.Value{element}, 2000), &hengev1.Value{})
		return &hengev1.Value{Kind: &hengev1.Value_List{List: &hengev1.Values{Values: elements}}}
	}
	_, err := value.FromRequest(listOf(&hengev1.Value{Kind: &hengev1.Value_Varint{Varint: "1e999"}}))
	require.True(t, fault.Is(err, fault.LimitExceeded), err)

	short, err := value.Parse(value.Decimal, "1e999")
	require.NoError(t, err)
	varints := value.Type{Kind: value.List, Elements: []value.Type{{Kind: value.Varint}}}
	_, err = varints.Conform(value.NewList(append(slices.Repeat([]value.Value{short}, 2000), value.NewNull())...))
	require.True(t, fault.Is(err, fault.LimitExceeded), err)
}
