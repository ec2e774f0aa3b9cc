package workload

import (
	"bytes"
	"compress/flate"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestZipfianFollowsItsLaw(t *testing.T) {
	const count, draws = 100_000, 200_000
	z, random := newZipfian(count), rand.New(rand.NewPCG(1, 2))
	drawn := make([]int, count)
	for range draws {
		drawn[z.draw(random)]++
	}
	var exact, sampled float64
	for rank := range count {
		exact += math.Pow(float64(rank+1), -skew) / z.total
		sampled += float64(drawn[rank]) / draws
		if math.Abs(exact-sampled) > 0.02 {
			t.Fatalf("ranks up to %d had %.3f of the draws, not %.3f", rank, sampled, exact)
		}
	}
	require.InDelta(t, 1, exact, 1e-6)
}

func TestEveryDistributionCoversExactlyTheRecords(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, distribution := range []Distribution{Uniform, Zipfian, Latest} {
		for _, records := range []uint64{1, 2, 3, 64, 100} {
			keys, seen := newKeys(distribution, records), map[uint64]bool{}
			for range 20_000 {
				seen[keys.choose(random)] = true
			}
			require.Len(t, seen, int(records), distribution)
			for key := range seen {
				require.Less(t, key, records, distribution)
			}
		}
	}
}

func TestAKeyIsChosenOnlyOnceAllBeforeItAreInserted(t *testing.T) {
	keys := newKeys(Latest, 10)
	first, second := keys.beginInsert(), keys.beginInsert()
	keys.endInsert(second, true)
	keys.endInsert(first, false)
	require.EqualValues(t, 10, keys.present.Load())

	require.Equal(t, first, keys.beginInsert())
	keys.endInsert(first, true)
	require.EqualValues(t, 12, keys.present.Load())
}

func TestRowsDoNotCompress(t *testing.T) {
	var compressed bytes.Buffer
	compressor, err := flate.NewWriter(&compressed, flate.BestCompression)
	require.NoError(t, err)
	row := make([]byte, 1024)
	for key := range uint64(100) {
		fillRow(row, key, 0)
		_, err = compressor.Write(row)
		require.NoError(t, err)
	}
	require.NoError(t, compressor.Close())
	require.Greater(t, compressed.Len(), 98*len(row))
}
