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
	for warned := false; ; {
		briefly, cancel := context.WithTimeout(ctx, flushPatience)
		err := r.outbox.drain(briefly)
		if cancel(); err != nil {
			err = r.outbox.leaveAll(ctx, leave)
		}
		if err == nil {
			return
		}
		if !warned {
			warned = true
			r.env.Log.Warn("the gateway waits to hand its usage to the ledger or to etcd; ending it now would lose that", "entries", r.outbox.size(), "error", err)
		}
		if !lifecycle.Sleep(ctx, flushPause) {
			return
		}
	}
}
