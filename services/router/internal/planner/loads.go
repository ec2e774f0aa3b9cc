package planner

import (
	"time"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/services/router/internal/survey"
)

// hotWindows is for how many intervals in a row a range must be busy, so that a burst splits nothing.
const hotWindows = 3

// loads turns the replicas' counts of requests into rates.
type loads struct {
	observed time.Time
	ranges   map[rangeID]load
}

type load struct {
	epoch uint64
	// counts is by position in the descriptor. It is nil for a replica that did not report.
	counts []*uint64
	// windows counts those in a row with too many requests, and busiest is the node that had most in the last.
	windows int
	busiest uint64
}

// observe ends a window, if one has lasted for an interval.
func (l *loads) observe(s *survey.Survey, interval time.Duration, limit int) {
	elapsed := time.Since(l.observed)
	if elapsed < interval {
		return
	}
	old := l.ranges
	l.observed, l.ranges = time.Now(), make(map[rangeID]load, len(old))
	for _, keyspace := range s.Snapshot.Keyspaces {
		for _, r := range s.Snapshot.TokenMap(keyspace.Id) {
			id := rangeID{keyspace.Id, r.Id}
			now := load{epoch: r.Epoch, counts: make([]*uint64, len(r.Replicas))}
			for i, replica := range r.Replicas {
				if report := s.Replica(keyspace.Id, r, replica); report != nil {
					now.counts[i] = new(report.Requests)
				}
			}
			if before := old[id]; before.epoch == r.Epoch && float64(now.since(before, r)) >= float64(limit)*elapsed.Seconds() {
				now.windows = before.windows + 1
			}
			l.ranges[id] = now
		}
	}
}

// since returns how many requests came, and sets busiest. A count that fell is of a node that restarted.
func (l *load) since(before load, r *clusterv1.Range) (requests uint64) {
	var most uint64
	for i, count := range l.counts {
		if count == nil || before.counts[i] == nil || *count < *before.counts[i] {
			continue
		}
		came := *count - *before.counts[i]
		if requests += came; came > most {
			most, l.busiest = came, r.Replicas[i].NodeId
		}
	}
	return requests
}

func (l *loads) hot(keyspace uint64, r *clusterv1.Range) bool {
	known := l.ranges[rangeID{keyspace, r.Id}]
	return known.epoch == r.Epoch && known.windows >= hotWindows
}
