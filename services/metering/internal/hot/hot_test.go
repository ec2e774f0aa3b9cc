package hot

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/environment"
)

// simulated is keys with a clock of their own, and a catalog that has table 1.
type simulated struct {
	*Keys
	t   *testing.T
	now time.Time
}

func simulate(t *testing.T) *simulated {
	s, env, cache := &simulated{t: t, now: time.Unix(1_800_000_000, 0)}, environment.Silent(), catalog.NewCache()
	require.NoError(t, cache.Offer(&clusterv1.Catalog{
		Cluster: &clusterv1.Cluster{Revision: 1}, Tables: []*clusterv1.Table{{Id: 1, Definition: &hengev1.Table{Keyspace: "main", Name: "t"}}},
	}))
	env.Now = func() time.Time { return s.now }
	s.Keys = New(env, cache)
	return s
}

// heatOf takes each token's write units.
func heatOf(table uint64, units map[int64]int64) *clusterv1.TableHeat {
	heat := &clusterv1.TableHeat{TableId: table}
	for token, n := range units {
		heat.Halves, heat.Keys = heat.Halves+2*n, append(heat.Keys, &clusterv1.KeyHeat{Token: token, Key: fmt.Sprint(token), WriteHalves: 2 * n})
	}
	return heat
}

func (s *simulated) run(seconds int, units map[int64]int64) []*hengev1.HotKey {
	for range seconds {
		if s.now = s.now.Add(time.Second); units != nil {
			s.Add(&clusterv1.Heat{Tables: []*clusterv1.TableHeat{heatOf(1, units)}})
		}
	}
	response, err := s.Hottest(&hengev1.HotKeysRequest{})
	require.NoError(s.t, err)
	return response.Keys
}

func TestRatesAreRightFromTheFirstSecondAndFadeInAMinute(t *testing.T) {
	s := simulate(t)
	for _, seconds := range []int{1, 4, 100} {
		keys := s.run(seconds, map[int64]int64{1: 300, 2: 100})
		require.InEpsilon(t, 300, keys[0].WriteUnits, 0.01)
		require.InEpsilon(t, 0.75, keys[0].Share, 0.01)
	}
	keys := s.run(60, map[int64]int64{2: 100})
	require.Equal(t, "2", keys[0].Key)
	require.InDelta(t, 15, keys[1].WriteUnits, 1)
	require.InDelta(t, 5, s.run(60, nil)[0].WriteUnits, 1)
	require.Empty(t, s.run(61, nil))
}

func TestANewKeyDisplacesOldOnesThatHaveLargerSums(t *testing.T) {
	s, units := simulate(t), map[int64]int64{}
	for token := range int64(maxTableKeys) {
		units[token] = 10
	}
	s.run(100, units)
	units[1000] = 60
	require.Equal(t, "1000", s.run(10, units)[0].Key)
}

func TestKeysAreBoundedOverAllTables(t *testing.T) {
	s, units := simulate(t), map[int64]int64{}
	for token := range int64(64) {
		units[token] = 1 + token
	}
	for first := uint64(1); first < 5000; first += 100 {
		heat := &clusterv1.Heat{}
		for table := range uint64(100) {
			heat.Tables = append(heat.Tables, heatOf(first+table, units))
		}
		s.Add(heat)
		require.LessOrEqual(t, s.count(), int64(keptKeys))
	}
	require.Equal(t, "63", s.run(0, nil)[0].Key)
}
