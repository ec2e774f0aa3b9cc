package activity

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/clusterv1"
)

func TestALatencyIsKnownToWithinATenth(t *testing.T) {
	for took := time.Microsecond; took < time.Minute; took += took/37 + time.Microsecond {
		require.InEpsilon(t, took.Microseconds(), middleOf(uint32(bucketOf(took))), 0.1, took)
	}
	require.Equal(t, buckets-1, bucketOf(time.Hour))
}

func TestPercentilesAreThoseOfAllGatewaysTogether(t *testing.T) {
	now := time.Unix(1000, 0)
	var series Series
	for took, requests := range map[time.Duration]int{time.Millisecond: 980, time.Second: 20} {
		var gateway Counter
		for range requests {
			gateway.Count(took, true, false)
		}
		gateway.Count(time.Hour, false, true)
		second := &clusterv1.Second{Time: 990, ReadHalves: 3}
		gateway.MoveTo(second)
		series.Add(second)
	}
	series.Add(&clusterv1.Second{Time: 999, Requests: 1})
	series.Add(&clusterv1.Second{Time: 600, Requests: 1})

	seconds := series.Publish(now).Seconds
	require.Len(t, seconds, 1, "one is too old, and one may be incomplete")
	require.Equal(t, []any{uint64(1002), uint64(2), 3.0}, []any{seconds[0].Requests, seconds[0].Failures, seconds[0].ReadUnits})
	require.InEpsilon(t, 1e3, seconds[0].P50Micros, 0.1)
	require.InEpsilon(t, 1e6, seconds[0].P99Micros, 0.1)
}
