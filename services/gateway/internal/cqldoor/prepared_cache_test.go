package cqldoor

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/services/gateway/internal/cqldoor/statement"
)

func TestTheCacheKeepsWhatIsNewOrInUseWithinItsBound(t *testing.T) {
	cache := newPreparedCache()
	put := func(number, bytes int) (*prepared, error) {
		p := newPrepared("ada", compiled{text: strconv.Itoa(number), bytes: bytes}, &statement.Signature{})
		return p, cache.put(p)
	}
	busy, _ := put(-1, 1<<20)
	idle, _ := put(-2, 1<<20)
	for i := range 200 {
		require.Same(t, busy, cache.get("ada", busy.id[:]))
		latest, err := put(i, 1<<20)
		require.NoError(t, err)
		require.Contains(t, cache.byKey, latest.preparedKey)
		require.LessOrEqual(t, cache.size(), int64(cacheBytes))
	}
	require.Nil(t, cache.get("ada", idle.id[:]))

	before := cache.size()
	_, err := put(-1, 1<<20)
	require.NoError(t, err)
	require.Equal(t, before, cache.size(), "a statement that is prepared again takes its own place")
	_, err = put(-3, maxPreparedBytes)
	require.ErrorContains(t, err, "larger than allowed")
}
