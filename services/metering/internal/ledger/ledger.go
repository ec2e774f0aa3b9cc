// Package ledger keeps usage in tables of Henge's own. It holds nothing in memory, so any instance can
// take any report, and answer any read.
package ledger

import (
	"context"

	"go.opentelemetry.io/otel/metric"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/balancer"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/environment"
	"github.com/hengedb/henge/pkg/link"
	"github.com/hengedb/henge/pkg/schema"
)

// Ledger is safe for concurrent use.
type Ledger struct {
	env     environment.Env
	cache   *catalog.Cache
	routers *balancer.Balancer

	counted, repeated metric.Int64Counter
}

// New returns a ledger that reaches its tables through routers.
func New(env environment.Env, cache *catalog.Cache, routers *balancer.Balancer) *Ledger {
	return &Ledger{
		env: env, cache: cache, routers: routers,
		counted:  env.Counter("henge.metering.reports_counted", "Reports of usage that were added to the ledger."),
		repeated: env.Counter("henge.metering.reports_repeated", "Reports of usage that the ledger already had."),
	}
}

// tables is the ledger as one catalog has it.
type tables struct {
	usage, buckets, reports *schema.Table
}

// find fails as not found until the first report has come.
func (l *Ledger) find() (t tables, err error) {
	snapshot := l.cache.Current()
	if t.usage, err = snapshot.FindTable(schema.SystemKeyspace, usageTable.Name); err != nil {
		return t, err
	}
	if t.buckets, err = snapshot.FindTable(schema.SystemKeyspace, bucketsTable.Name); err != nil {
		return t, err
	}
	t.reports, err = snapshot.FindTable(schema.SystemKeyspace, reportsTable.Name)
	return t, err
}

func (l *Ledger) findOrCreate(ctx context.Context) (tables, error) {
	if t, err := l.find(); err == nil {
		return t, nil
	}
	for _, definition := range []*hengev1.Table{usageTable, bucketsTable, reportsTable} {
		request := &clusterv1.Request{Kind: &clusterv1.Request_EnsureSystemTable{EnsureSystemTable: definition}}
		response, err := l.routers.Call(ctx, link.Quick, balancer.Idempotent, request)
		if err == nil {
			_, err = l.cache.Await(ctx, response.Table.Table.Version)
		}
		if err != nil {
			return tables{}, err
		}
	}
	return l.find()
}

func targetOf(table *schema.Table) *clusterv1.Target {
	return &clusterv1.Target{TableId: table.Id, TableVersion: table.Version, Unpriced: true}
}
