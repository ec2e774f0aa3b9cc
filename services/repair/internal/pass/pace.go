package pass

import (
	"context"

	"golang.org/x/time/rate"

	"github.com/hengedb/henge/pkg/api/clusterv1"
)

// A chunk is small, so that a write seldom lands between two replicas' reads of it. Under a low limit it
// is smaller still, so that the work is spread as evenly.
const (
	chunkRows, chunkBytes = 2048, 1 << 20
	leastChunkRows        = 16
	chunksPerSecond       = 16
)

// What a row, a request and a log entry cost, in bytes that would take as long to read.
const rowCost, requestCost, entryCost = 256, 4 << 10, 32 << 10

// Pace limits the work of all the passes that share it.
type Pace struct {
	limiter *rate.Limiter
	chunk   *clusterv1.Work
}

// NewPace returns a limit on the bytes that storage nodes read each second.
func NewPace(bytesPerSecond int64) *Pace {
	size := min(chunkBytes, bytesPerSecond/chunksPerSecond+1)
	return &Pace{
		limiter: rate.NewLimiter(rate.Limit(bytesPerSecond), int(bytesPerSecond/4+1)),
		chunk:   &clusterv1.Work{Entries: uint32(max(leastChunkRows, chunkRows*size/chunkBytes)), Bytes: uint64(size)},
	}
}

// pay waits until work that has been done is within the limit.
func (p *Pace) pay(ctx context.Context, cost int) error {
	for burst := p.limiter.Burst(); cost > 0; cost -= burst {
		if p.limiter.WaitN(ctx, min(cost, burst)) != nil {
			return context.DeadlineExceeded
		}
	}
	return nil
}
