package usage

import (
	"context"
	"time"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/lifecycle"
)

// flushPatience is how long a stopping gateway tries the ledger before it turns to etcd.
const flushPatience, flushPause = 3 * time.Second, 250 * time.Millisecond

// Flush hands over what is left, to the ledger or else to leave, and tries for as long as ctx lasts. Run has returned.
func (r *Recorder) Flush(ctx context.Context, leave func(context.Context, *clusterv1.UsageReport) error) {
	r.collect()
	handOver := func(delivering context.Context) error {
		if r.outbox.drain(delivering) == nil {
			return nil
		}
		return r.outbox.leaveAll(ctx, leave)
	}
	briefly, cancel := context.WithTimeout(ctx, flushPatience)
	defer cancel()
	err := handOver(briefly)
	if err != nil {
		r.env.Log.Warn("the gateway waits to hand its usage to the ledger or to etcd; a second signal would end it, and lose that", "entries", r.outbox.size(), "error", err)
	}
	for err != nil && lifecycle.Sleep(ctx, flushPause) {
		err = handOver(ctx)
	}
}
