package backfill

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/clusterv1"
)

func TestRowsAreCountedOnceThoughRangesSplitDuringABuild(t *testing.T) {
	tally := func(first, last int64, rows, skipped uint64) *clusterv1.Tally {
		return &clusterv1.Tally{FirstToken: first, LastToken: last, Rows: rows, Skipped: skipped}
	}
	rows, skipped := countOnce([]*clusterv1.Tally{
		tally(-9, -5, 4, 1), tally(-4, 0, 6, 1), tally(1, 9, 2, 0),
		tally(-9, 0, 10, 2), tally(1, 9, 7, 3),
	})
	require.Equal(t, []uint64{17, 5}, []uint64{rows, skipped})
}
