package leases

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/lease"
	"github.com/hengedb/henge/pkg/lifecycle"
	"github.com/hengedb/henge/pkg/link"
)

// maxSpendings is the most in one message.
const maxSpendings = 2048

// due is a renewal that has begun.
type due struct {
	bucket   *lease.Bucket
	spending *clusterv1.Spending
}

// Run renews the leases until ctx ends. While none is in use, it sleeps.
func (l *Leases) Run(ctx context.Context) {
	// A bucket is in one message at a time, which bounds these. A slow owner holds up only its own.
	var renewing sync.WaitGroup
	defer renewing.Wait()
	for {
		byOwner, active := l.collect(ctx)
		for owner, dues := range byOwner {
			for chunk := range slices.Chunk(dues, maxSpendings) {
				renewing.Go(func() { l.renew(ctx, owner, chunk) })
			}
		}
		var next <-chan time.Time
		if active {
			next = time.After(lease.Interval)
		}
		if len(byOwner) > 0 && !lifecycle.Sleep(ctx, lease.Pause) {
			return
		}
		select {
		case <-ctx.Done():
			return
		case <-next:
		case <-l.wake:
		}
	}
}

// collect begins the renewals that are due, and reports whether any lease is in use.
func (l *Leases) collect(ctx context.Context) (byOwner map[link.Link][]due, anyActive bool) {
	now, byOwner := l.now(), map[link.Link][]due{}
	var unowned error
	for id, a := range *l.accounts.Load() {
		for d, bucket := range a.buckets {
			if bucket == nil {
				continue
			}
			spending, active := bucket.Due(now)
			if anyActive = anyActive || active; spending == nil {
				continue
			}
			spending.Budget, spending.Direction = id, uint32(d)
			if owner, err := l.meters.Owner(id); err == nil {
				byOwner[owner] = append(byOwner[owner], due{bucket, spending})
			} else {
				unowned = err
				bucket.Finish(now, spending, nil)
			}
		}
	}
	if unowned != nil {
		l.note(ctx, unowned)
	}
	return byOwner, anyActive
}

func (l *Leases) renew(ctx context.Context, owner link.Link, dues []due) {
	renewal := &clusterv1.Renewal{Gateway: l.id, Spendings: make([]*clusterv1.Spending, len(dues))}
	for i, d := range dues {
		renewal.Spendings[i] = d.spending
	}
	call, cancel := context.WithTimeout(ctx, lease.Term)
	defer cancel()
	call, span := l.env.StartTrace(call, "lease.renew")
	span.Count("leases", len(dues))
	response, err := link.Call(call, owner, &clusterv1.Request{Kind: &clusterv1.Request_Renewal{Renewal: renewal}})
	span.End(err)
	if ctx.Err() != nil {
		return
	}
	l.note(ctx, err)

	now, granted := l.now(), response.GetRenewed().GetLeases()
	if len(granted) == len(dues) {
		l.gateways.Store(response.Renewed.Gateways)
	} else {
		granted = make([]*clusterv1.Lease, len(dues))
	}
	for i, d := range dues {
		l.wakeIf(d.bucket.Finish(now, d.spending, granted[i]))
	}
}

// note counts a try, and logs the start and the end of an outage.
func (l *Leases) note(ctx context.Context, err error) {
	if err == nil {
		l.renewals.Add(ctx, 1)
	} else {
		l.failures.Add(ctx, 1)
	}
	switch wasFailing := l.failing.Swap(err != nil); {
	case err != nil && !wasFailing:
		l.env.Log.Warn("leases cannot be renewed; throttling goes on at the last rates", "reason", fault.From(err).Name())
	case err == nil && wasFailing:
		l.env.Log.Info("leases are being renewed again")
	}
}
