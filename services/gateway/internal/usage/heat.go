package usage

import (
	"context"
	"time"

	"github.com/hengedb/henge/pkg/activity"
	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/hotkeys"
	"github.com/hengedb/henge/pkg/lifecycle"
	"github.com/hengedb/henge/pkg/link"
)

const (
	// Each of up to heatTables has one set of counters, and they share spareSets as they need more.
	heatTables, spareSets = 4096, 4096
	// toldKeys is how many of a table's keys are told each interval.
	toldKeys = 64

	heatMessageBytes = 256 << 10
	heatPatience     = 5 * time.Second
)

// heat is each table's traffic in one interval. The zero heat has none.
type heat struct {
	tables map[uint64]*sketch
	// grown is how many of spareSets are taken.
	grown int
	total sums
}

func (h *heat) add(table uint64, partition []byte, more sums) {
	h.total = h.total.plus(more)
	s := h.tables[table]
	if s == nil {
		if len(h.tables) == heatTables {
			return
		}
		if h.tables == nil {
			h.tables = map[uint64]*sketch{}
		}
		s = newSketch()
		h.tables[table] = s
	}
	s.total = s.total.plus(more)
	if partition == nil {
		return
	}
	if full := s.add(partition, more); full && len(s.sets) < maxSets && h.grown+len(s.sets) <= spareSets {
		h.grown += len(s.sets)
		s.grow()
	}
}

// tellHeat sends each table's heat to its owner, until ctx ends. What does not arrive is not missed for long.
func (r *Recorder) tellHeat(ctx context.Context) {
	// Intervals end with the clock's seconds, so that those of all gateways can be added up.
	for lifecycle.Sleep(ctx, time.Until(time.Now().Truncate(hotkeys.Interval).Add(hotkeys.Interval))) {
		r.mu.Lock()
		tables, total := r.heat.tables, r.heat.total
		r.heat = heat{}
		r.mu.Unlock()

		second := r.env.Now().Round(time.Second).Unix() - 1
		served := total.inSecond(second)
		r.Traffic.MoveTo(served)
		if owner, err := r.meters.Owner(activity.Cluster); err == nil && (served.Requests > 0 || len(tables) > 0) {
			tell(ctx, owner, &clusterv1.Heat{Served: served})
		}

		messages, sizes := map[link.Link][]*clusterv1.TableHeat{}, map[link.Link]int{}
		for id, s := range tables {
			owner, err := r.meters.Owner(id)
			if err != nil {
				break
			}
			told := &clusterv1.TableHeat{TableId: id, Halves: int64(s.total.cost.Read + s.total.cost.Write), Keys: s.hottest(toldKeys), Served: s.total.inSecond(second)}
			messages[owner], sizes[owner] = append(messages[owner], told), sizes[owner]+told.SizeVT()
			if sizes[owner] >= heatMessageBytes {
				tell(ctx, owner, &clusterv1.Heat{Tables: messages[owner]})
				delete(messages, owner)
				delete(sizes, owner)
			}
		}
		for owner, told := range messages {
			tell(ctx, owner, &clusterv1.Heat{Tables: told})
		}
	}
}

func (s sums) inSecond(second int64) *clusterv1.Second {
	return &clusterv1.Second{Time: second, ReadHalves: int64(s.cost.Read), WriteHalves: int64(s.cost.Write), Throttled: uint64(s.throttled)}
}

func tell(ctx context.Context, owner link.Link, told *clusterv1.Heat) {
	ctx, cancel := context.WithTimeout(ctx, heatPatience)
	owner.Start(ctx, &clusterv1.Request{Kind: &clusterv1.Request_Heat{Heat: told}}, func(*clusterv1.Response, error) { cancel() })
}
