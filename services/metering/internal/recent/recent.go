// Package recent keeps what gateways have served in the last minutes, in memory.
package recent

import (
	"sync"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/hengedb/henge/pkg/activity"
	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/environment"
)

const (
	// maxTables are followed at once, in about 32 KB each.
	maxTables = 1024
	// mostSkew is how many seconds a gateway's clock may differ before this one's takes its place.
	mostSkew = 10
)

// Activity is safe for concurrent use.
type Activity struct {
	env   environment.Env
	cache *catalog.Cache

	mu sync.Mutex
	// series is by table, or activity.Cluster.
	series map[uint64]activity.Series
	// pruned is the second in which that was last done.
	pruned int64
}

// New returns an Activity that knows of no traffic.
func New(env environment.Env, cache *catalog.Cache) *Activity {
	return &Activity{env: env, cache: cache, series: map[uint64]activity.Series{}}
}

// Add takes what a gateway has served.
func (a *Activity) Add(heat *clusterv1.Heat) {
	a.mu.Lock()
	defer a.mu.Unlock()
	now := a.env.Now().Unix()
	a.prune(now)
	a.add(activity.Cluster, heat.Served, now)
	for _, table := range heat.Tables {
		if a.series[table.TableId] != nil || len(a.series) < maxTables {
			a.add(table.TableId, table.Served, now)
		}
	}
}

func (a *Activity) add(id uint64, served *clusterv1.Second, now int64) {
	if served == nil {
		return
	}
	if served.Time < now-mostSkew || served.Time > now+mostSkew {
		served = proto.CloneOf(served)
		served.Time = now - 1
	}
	series := a.series[id]
	series.Add(served)
	a.series[id] = series
}

func (a *Activity) prune(now int64) {
	if now == a.pruned {
		return
	}
	a.pruned = now
	for id, series := range a.series {
		if a.series[id] = series.Between(now-int64((activity.Span+activity.Lag)/time.Second), now+mostSkew+1); len(a.series[id]) == 0 {
			delete(a.series, id)
		}
	}
}

// Seconds answers with what this instance has been told.
func (a *Activity) Seconds(request *hengev1.ActivityRequest) (seconds []*clusterv1.Second, _ error) {
	id := uint64(activity.Cluster)
	if request.Table != "" {
		tables, err := a.cache.Current().TablesIn(request.Keyspace, request.Table)
		if err != nil || len(tables) == 0 {
			return nil, err
		}
		id = tables[0].Id
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, second := range a.series[id] {
		seconds = append(seconds, proto.CloneOf(second))
	}
	return seconds, nil
}
