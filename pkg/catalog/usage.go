package catalog

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path"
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
// succeeded, so a report may come twice. It tells waiting how many there are, or -1 if etcd does not say.
func CollectUsage(ctx context.Context, etcd *clientv3.Client, log *slog.Logger, waiting func(int64), count func(*clusterv1.UsageReport) error) {
	persevere(ctx, log, "counting the usage that gateways left in etcd", func() (failure error) {
		defer lifecycle.Sleep(ctx, collectPause)
		briefly, cancel := context.WithTimeout(ctx, etcdPatience)
		defer cancel()
		left, err := etcd.Get(briefly, usagePrefix, clientv3.WithPrefix(), clientv3.WithKeysOnly())
		if err != nil {
			waiting(-1)
			return err
		}
		waiting(left.Count)
		// A report that fails holds up the rest of its run, and no other.
		heldUp := ""
		for _, kv := range left.Kvs {
			if key := string(kv.Key); path.Dir(key) != heldUp && ctx.Err() == nil {
				if err := collect(ctx, etcd, key, count); err != nil {
					heldUp, failure = path.Dir(key), fmt.Errorf("%s: %w", key, err)
				}
			}
		}
		return failure
	})
}

func collect(ctx context.Context, etcd *clientv3.Client, key string, count func(*clusterv1.UsageReport) error) error {
	briefly, cancel := context.WithTimeout(ctx, etcdPatience)
	defer cancel()
	stored, err := etcd.Get(briefly, key)
	if err != nil || len(stored.Kvs) == 0 { // Another instance has counted it.
		return err
	}
	report := &clusterv1.UsageReport{}
	if err := report.UnmarshalVT(stored.Kvs[0].Value); err != nil {
		return err
	}
	if err := count(report); err != nil {
		return err
	}
	return putOrDelete(ctx, etcd, key, (*clusterv1.UsageReport)(nil))
}
