package activity

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/capacity"
)

// Cluster stands for all tables, where one is named by its id.
const Cluster = 0

const (
	// Span is how far back an answer goes.
	Span = 5 * time.Minute
	// Lag is how long after its start every gateway has told of a second.
	Lag = 2 * time.Second
)

// Series is sums for some seconds, oldest first.
type Series []*clusterv1.Second

func (s Series) find(second int64) (int, bool) {
	return slices.BinarySearchFunc(s, second, func(each *clusterv1.Second, second int64) int { return cmp.Compare(each.Time, second) })
}

// Add keeps no part of more.
func (s *Series) Add(more *clusterv1.Second) {
	i, found := s.find(more.Time)
	if !found {
		*s = slices.Insert(*s, i, proto.CloneOf(more))
		return
	}
	sum := (*s)[i]
	sum.ReadHalves, sum.WriteHalves = sum.ReadHalves+more.ReadHalves, sum.WriteHalves+more.WriteHalves
	sum.Throttled, sum.Requests, sum.Failures = sum.Throttled+more.Throttled, sum.Requests+more.Requests, sum.Failures+more.Failures
	for bucket, count := range more.Latencies {
		if sum.Latencies == nil {
			sum.Latencies = map[uint32]uint64{}
		}
		sum.Latencies[bucket] += count
	}
}

// Between returns the seconds from since, and before until.
func (s Series) Between(since, until int64) Series {
	first, _ := s.find(since)
	end, _ := s.find(until)
	return s[first:end]
}

// Publish makes an answer of the seconds that are complete.
func (s Series) Publish(now time.Time) *hengev1.ActivityResponse {
	until := now.Add(-Lag).Unix() + 1
	response := &hengev1.ActivityResponse{Since: until - int64(Span.Seconds()), Until: until}
	for _, second := range s.Between(response.Since, until) {
		response.Seconds = append(response.Seconds, &hengev1.ActivitySecond{
			Time: second.Time, ReadUnits: capacity.Halves(second.ReadHalves).Units(), WriteUnits: capacity.Halves(second.WriteHalves).Units(),
			Throttled: second.Throttled, Requests: second.Requests, Failures: second.Failures,
			P50Micros: percentile(second.Latencies, 50), P99Micros: percentile(second.Latencies, 99),
		})
	}
	return response
}

func percentile(latencies map[uint32]uint64, percent uint64) uint32 {
	var all, seen uint64
	for _, count := range latencies {
		all += count
	}
	for _, bucket := range slices.Sorted(maps.Keys(latencies)) {
		if seen += latencies[bucket]; 100*seen >= percent*all {
			return middleOf(bucket)
		}
	}
	return 0
}
