// Package hot joins what gateways have seen of each table's hottest partitions.
package hot

import (
	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/environment"
)

// Keys is safe for concurrent use.
type Keys struct{}

// New returns keys that know of no traffic.
func New(env environment.Env, cache *catalog.Cache) *Keys { return &Keys{} }

// Add takes what a gateway has seen.
func (k *Keys) Add(heat *clusterv1.Heat) {}

// Hottest answers for the tables that this instance has heard of.
func (k *Keys) Hottest(request *hengev1.HotKeysRequest) (*hengev1.HotKeysResponse, error) {
	return nil, nil
}
