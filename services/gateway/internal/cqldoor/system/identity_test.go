package system

import (
	"maps"
	"slices"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"
)

func TestTokensShareTheRing(t *testing.T) {
	for _, gateways := range []int{2, 3, 5, 10} {
		owners, shares := map[int64]int{}, make([]float64, gateways)
		for gateway := range gateways {
			for _, token := range Tokens(uuid.NewMD5(uuid.Nil, []byte{byte(gateway)})) {
				owners[token] = gateway
			}
		}
		ring := slices.Sorted(maps.Keys(owners))
		require.Len(t, ring, gateways<<tokenBits)
		previous := ring[len(ring)-1]
		for _, token := range ring {
			shares[owners[token]] += float64(uint64(token-previous)) / (1 << 64)
			previous = token
		}
		for _, share := range shares {
			require.InEpsilon(t, 1/float64(gateways), share, 1.0/3, "of %d gateways", gateways)
		}
	}
}
