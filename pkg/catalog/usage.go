package catalog

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/lifecycle"
)

const (
	// usagePrefix has the reports that gateways left as they stopped. Those of one run sort by their numbers.
	usagePrefix = "/henge/usage/"
	// mostLeftReports keeps etcd from filling while no metering service runs.
	mostLeftReports = 2000
	collectPause    = time.Second
)

// LeaveUsage keeps a report for a metering service to collect. The run's earlier ones must have been counted, or left.
func LeaveUsage(ctx context.Context, etcd *clientv3.Client, report *clusterv1.UsageReport) error {
	ctx, cancel := context.WithTimeout(ctx, etcdPatience)
	defer cancel()
	left, err := etcd.Get(ctx, usagePrefix, clientv3.WithPrefix(), clientv3.WithCountOnly())
	if err != nil {
		return err
	}
	if left.Count >= mostLeftReports {
		return errors.New("etcd holds too many reports of usage already; start `henge metering` to count them")
	}
	return putOrDelete(ctx, etcd, fmt.Sprintf("%s%x/%016x", usagePrefix, report.Run, report.Sequence), report)
}

// CollectUsage passes on the reports that are left, each run's in order, until ctx ends. It forgets one once count has
// succeeded, so a report may come twice. It tells waiting how many there are.
func CollectUsage(ctx context.Context, etcd *clientv3.Client, log *slog.Logger, waiting func(int64), count func(*clusterv1.UsageReport) error) {
	persevere(ctx, log, "counting the usage that gateways left in etcd", func() error {
		for {
			briefly, cancel := context.WithTimeout(ctx, etcdPatience)
			first, err := etcd.Get(briefly, usagePrefix, clientv3.WithPrefix(), clientv3.WithLimit(1))
			if cancel(); err != nil {
				return err
			}
			if waiting(first.Count); len(first.Kvs) == 0 {
				lifecycle.Sleep(ctx, collectPause)
				return nil
			}
			key, report := string(first.Kvs[0].Key), &clusterv1.UsageReport{}
			if err := report.UnmarshalVT(first.Kvs[0].Value); err != nil {
				return fmt.Errorf("%s: %w", key, err)
			}
			if err := count(report); err != nil {
				return err
			}
			if err := putOrDelete(ctx, etcd, key, (*clusterv1.UsageReport)(nil)); err != nil {
				return err
			}
		}
	})
}
