// Package hotkeys holds the rules for hot keys that gateway and metering share.
package hotkeys

import (
	"cmp"
	"slices"
	"time"

	"github.com/hengedb/henge/pkg/api/hengev1"
)

// Interval is how often a gateway tells what it has seen.
const Interval = time.Second

const (
	defaultLimit = 10
	// maxKeys keeps an answer within limits.ResponseBytes.
	maxKeys = 5000
)

// Rank makes an answer of some keys: the hottest of each table, each once, by table and then hottest first.
//
// A key comes twice for a while after its table has passed to another metering service. Both figures
// are then of the same traffic, so the higher stands.
func Rank(keys []*hengev1.HotKey, limit uint32) *hengev1.HotKeysResponse {
	type table struct{ keyspace, name string }
	slices.SortFunc(keys, func(a, b *hengev1.HotKey) int {
		return cmp.Or(cmp.Compare(heat(b), heat(a)), cmp.Compare(a.Token, b.Token))
	})
	response, taken := &hengev1.HotKeysResponse{}, map[table][]int64{}
	for _, key := range keys {
		t := table{key.Keyspace, key.Table}
		if len(response.Keys) < maxKeys && uint32(len(taken[t])) < cmp.Or(limit, defaultLimit) && !slices.Contains(taken[t], key.Token) {
			response.Keys, taken[t] = append(response.Keys, key), append(taken[t], key.Token)
		}
	}
	slices.SortStableFunc(response.Keys, func(a, b *hengev1.HotKey) int {
		return cmp.Or(cmp.Compare(a.Keyspace, b.Keyspace), cmp.Compare(a.Table, b.Table))
	})
	return response
}

func heat(key *hengev1.HotKey) float64 { return key.ReadUnits + key.WriteUnits + key.Throttled }
