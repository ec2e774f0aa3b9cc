// Package hot joins what gateways have seen of each table's hottest partitions.
package hot

import (
	"maps"
	"sync"
	"time"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/environment"
	"github.com/hengedb/henge/pkg/hotkeys"
)

const (
	// The tables share keptKeys, within these bounds for each.
	keptKeys, minTableKeys, maxTableKeys = 1 << 16, 16, 128
	maxTables                            = keptKeys / minTableKeys
	// forgetAfter is how long a table is kept without traffic.
	forgetAfter = 2 * time.Minute
)

// Keys is safe for concurrent use.
type Keys struct {
	env   environment.Env
	cache *catalog.Cache

	mu     sync.Mutex
	tables map[uint64]*table
}

// New returns keys that know of no traffic.
func New(env environment.Env, cache *catalog.Cache) *Keys {
	k := &Keys{env: env, cache: cache, tables: map[uint64]*table{}}
	env.Gauge("henge.metering.hot_keys", "Partition keys whose traffic is being followed.", k.count)
	return k
}

func (k *Keys) count() (count int64) {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, t := range k.tables {
		count += int64(len(t.keys))
	}
	return count
}

// Add takes what a gateway has seen.
func (k *Keys) Add(heat *clusterv1.Heat) {
	k.mu.Lock()
	defer k.mu.Unlock()
	now := k.env.Now()
	k.forget(now)
	for _, seen := range heat.Tables {
		if k.tables[seen.TableId] == nil && len(k.tables) < maxTables {
			k.tables[seen.TableId] = newTable(now)
		}
		if t := k.tables[seen.TableId]; t != nil {
			t.add(seen, now)
		}
	}
	for _, t := range k.tables {
		t.trim(min(keptKeys/len(k.tables), maxTableKeys))
	}
}

func (k *Keys) forget(now time.Time) {
	maps.DeleteFunc(k.tables, func(_ uint64, t *table) bool { return now.Sub(t.heard).Abs() > forgetAfter })
}

// Hottest answers for the tables that this instance has heard of.
func (k *Keys) Hottest(request *hengev1.HotKeysRequest) (*hengev1.HotKeysResponse, error) {
	tables, err := k.cache.Current().TablesIn(request.Keyspace, request.Table)
	if err != nil {
		return nil, err
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	now := k.env.Now()
	k.forget(now)
	var keys []*hengev1.HotKey
	for _, asked := range tables {
		if t := k.tables[asked.Id]; t != nil {
			keys = append(keys, t.rates(asked.Definition, now)...)
		}
	}
	return hotkeys.Rank(keys, request.Limit), nil
}
