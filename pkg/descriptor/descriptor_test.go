package descriptor_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/descriptor"
)

func whole() *clusterv1.Range {
	r := &clusterv1.Range{Id: 1, FirstToken: math.MinInt64, LastToken: math.MaxInt64, Epoch: 1, LastReplica: 3}
	for id := range uint64(3) {
		r.Replicas = append(r.Replicas, &clusterv1.Replica{Id: id + 1, NodeId: id + 1})
	}
	return r
}

func nodes(r *clusterv1.Range, test func(*clusterv1.Range, *clusterv1.Replica) bool) (ids []uint64) {
	for _, replica := range r.Replicas {
		if test(r, replica) {
			ids = append(ids, replica.NodeId)
		}
	}
	return ids
}

func TestAMoveSwitchesReadsAndThenDropsTheLeaver(t *testing.T) {
	filling := descriptor.Begin(whole(), &clusterv1.Node{Id: 9}, 1)
	require.Equal(t, []uint64{1, 2, 3}, nodes(filling, descriptor.Votes))
	require.Equal(t, []uint64{1, 2, 3}, nodes(filling, descriptor.Readable))

	switched := descriptor.Switch(filling)
	require.Equal(t, []uint64{9, 2, 3, 1}, nodes(switched, descriptor.Votes))
	require.Equal(t, []uint64{9, 2, 3}, nodes(switched, descriptor.Readable))
	require.Equal(t, []uint64{9, 2, 3}, nodes(descriptor.Finish(switched), descriptor.Votes))

	abandoned := descriptor.Abandon(filling)
	require.ElementsMatch(t, []uint64{1, 2, 3}, nodes(abandoned, descriptor.Readable))
	again := descriptor.Begin(abandoned, &clusterv1.Node{Id: 9}, 1)
	require.Greater(t, descriptor.On(again, 9).Id, descriptor.On(filling, 9).Id, "a replica's id is never used again")
}

func TestATokenMapLearnsAHistoryInAnyOrder(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		final, history := descriptor.TokenMap{whole()}, []*clusterv1.Range(nil)
		for step := range uint64(12) {
			token := random.Int64N(40)
			changed := []*clusterv1.Range{descriptor.Prefer(final.At(token), 2)}
			if r := final.At(token); random.IntN(2) == 0 && r.FirstToken < token {
				lower, upper := descriptor.Split(r, token, step+2)
				changed = []*clusterv1.Range{lower, upper}
			}
			for _, r := range changed {
				final, _ = final.With(r)
			}
			history = append(history, changed...)
		}

		random.Shuffle(len(history), func(i, j int) { history[i], history[j] = history[j], history[i] })
		learned := descriptor.TokenMap{whole()}
		for _, r := range history {
			learned, _ = learned.With(r)
			require.GreaterOrEqual(t, learned.At(r.LastToken).Epoch, r.Epoch)
			for i := 1; i < len(learned); i++ {
				require.Equal(t, learned[i-1].LastToken+1, learned[i].FirstToken, "seed %d", seed)
			}
		}
		require.Equal(t, final, learned, "seed %d", seed)
	}
}
