package workload

import (
	"math"
	"math/rand/v2"
)

// skew is YCSB's exponent. The standard library's Zipf takes only exponents above 1.
const skew = 0.99

// zipfian draws ranks from 0 to count-1, each about as likely as 1/(rank+1)^skew. The two lowest
// are exact, and the rest come from inverting the sum's integral.
type zipfian struct {
	count uint64
	// firstTwo and total are the weights of two ranks and of all.
	firstTwo, total float64
	// slope makes the inverse meet rank 2 where the exact ranks end.
	slope float64
}

func newZipfian(count uint64) zipfian {
	z := zipfian{count: count, firstTwo: weight(2), total: weight(count)}
	z.slope = (1 - math.Pow(2/float64(count), 1-skew)) / (1 - z.firstTwo/z.total)
	return z
}

func (z zipfian) draw(random *rand.Rand) uint64 {
	u := random.Float64()
	switch {
	case u*z.total < 1:
		return 0
	case u*z.total < z.firstTwo:
		return 1
	default:
		return min(z.count-1, uint64(float64(z.count)*math.Pow(1-z.slope*(1-u), 1/(1-skew))))
	}
}

// weight sums the weights of count ranks. Far out, the integral is as good as the sum.
func weight(count uint64) float64 {
	summed := min(count, 10_000)
	total := 0.0
	for rank := range summed {
		total += math.Pow(float64(rank+1), -skew)
	}
	return total + (math.Pow(float64(count)+0.5, 1-skew)-math.Pow(float64(summed)+0.5, 1-skew))/(1-skew)
}
