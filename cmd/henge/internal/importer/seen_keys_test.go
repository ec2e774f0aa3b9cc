package importer

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/cmd/henge/internal/rowfile"
)

func TestKeysOnDiskAreFoundAgainAndAreNotInTheClear(t *testing.T) {
	seen, first := seenKeys{bytes: seenKeysBytes}, rowfile.Position{Line: 7}
	defer seen.close()
	for _, key := range []string{"secret one", "secret two"} {
		_, repeated, err := seen.add([]byte(key), first)
		require.NoError(t, err)
		require.False(t, repeated)
	}
	earlier, repeated, err := seen.add([]byte("secret one"), rowfile.Position{Line: 9})
	require.NoError(t, err)
	require.True(t, repeated)
	require.Equal(t, first, earlier)

	stored, err := seen.disk.NewIter(nil)
	require.NoError(t, err)
	defer stored.Close()
	for require.True(t, stored.First()); stored.Valid(); stored.Next() {
		require.NotContains(t, string(stored.Key()), "secret")
	}
}
