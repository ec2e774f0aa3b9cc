package ledger

import (
	"context"
	"sync/atomic"

	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/limits"
)

// Collect adds the reports that stopping gateways leave in etcd, until ctx ends. Every instance may, since a copy changes nothing.
func (l *Ledger) Collect(ctx context.Context, etcd *clientv3.Client) {
	var waiting atomic.Int64
	waiting.Store(-1)
	l.env.Gauge("henge.metering.reports_waiting", "Reports of usage that stopped gateways left in etcd, or -1 if that is not known.", waiting.Load)
	catalog.CollectUsage(ctx, etcd, l.env.Log, waiting.Store, func(report *clusterv1.UsageReport) error {
		ctx, cancel := context.WithTimeout(ctx, limits.RequestTime)
		defer cancel()
		return l.Add(ctx, report)
	})
}
