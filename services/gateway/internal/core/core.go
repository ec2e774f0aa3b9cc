// Package core is the request model that every door translates to. It checks a request against its
// table, encodes it in the storage format, once, and sends it to a router.
package core

import (
	"context"
	"io"
	"sync/atomic"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/environment"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/link"
	"github.com/hengedb/henge/services/gateway/internal/routers"
)

// Core is safe for concurrent use.
type Core struct {
	env     environment.Env
	routers *routers.Balancer
	tables  *tables
	// lastTimestamp keeps the timestamps that this gateway gives strictly rising.
	lastTimestamp atomic.Int64
	// The request ids that this gateway gives are a random prefix and a count.
	idPrefix [12]byte
	lastID   atomic.Uint64
}

// New returns a core that sends its requests through the balancer.
func New(env environment.Env, balancer *routers.Balancer, datacenter string) (*Core, error) {
	c := &Core{env: env, routers: balancer, tables: newTables(balancer, datacenter)}
	_, err := io.ReadFull(env.Random, c.idPrefix[:])
	return c, err
}

// Describe passes a router a request that changes neither the schema, the ring nor what a read returns.
func (c *Core) Describe(ctx context.Context, request *clusterv1.Request) (*clusterv1.Response, error) {
	return c.routers.Call(ctx, link.Quick, routers.Reads, request)
}

// Change passes a change of the schema or the ring to a router.
func (c *Core) Change(ctx context.Context, request *clusterv1.Request) (*clusterv1.Response, error) {
	return c.routers.Call(ctx, link.Quick, routers.Once, request)
}

func levelOf(level hengev1.Consistency) (hengev1.Consistency, error) {
	switch {
	case level == hengev1.Consistency_CONSISTENCY_UNSPECIFIED:
		return hengev1.Consistency_CONSISTENCY_QUORUM, nil
	case level < 0 || level > hengev1.Consistency_CONSISTENCY_EACH_QUORUM:
		return 0, fault.New(fault.InvalidRequest, "consistency level %d is unknown; use ANY, ONE, TWO, THREE, QUORUM, ALL, SERIAL, LOCAL_ONE, LOCAL_QUORUM or EACH_QUORUM", level)
	default:
		return level, nil
	}
}
