package admin

import (
	"context"
	"sync/atomic"
	"time"
)

const (
	// syncPatience is how long a description waits for etcd before it makes do with the cache.
	syncPatience = 500 * time.Millisecond
	// probeGrace is how long it waits when etcd has been silent. If etcd is back, the answer to the
	// probe is already on its way.
	probeGrace = 10 * time.Millisecond
	// probeTime is how long etcd's silence is remembered before a description waits for it again.
	probeTime = 10 * time.Second
)

// silence remembers that etcd does not answer, by keeping a question open to it. So the memory ends
// with etcd's first word, rather than after some time in which descriptions could be stale.
type silence struct {
	// probe is closed when its question has been answered, or given up. It is nil while there is none.
	probe atomic.Pointer[chan struct{}]
}

// ask runs sync unless etcd is known to be silent, and reports whether it succeeded.
func (s *silence) ask(ctx context.Context, sync func(context.Context) error) bool {
	if probe := s.probe.Load(); probe != nil {
		select {
		case <-*probe:
		case <-time.After(probeGrace):
			return false
		}
	}
	answered, silent := try(ctx, sync)
	if probe := make(chan struct{}); silent && ctx.Err() == nil && s.probe.CompareAndSwap(nil, &probe) {
		go func() {
			defer close(probe)
			defer s.probe.Store(nil)
			ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), probeTime)
			defer cancel()
			for silent := true; silent && ctx.Err() == nil; {
				_, silent = try(ctx, sync)
			}
		}()
	}
	return answered
}

func try(ctx context.Context, sync func(context.Context) error) (answered, silent bool) {
	ctx, cancel := context.WithTimeout(ctx, syncPatience)
	defer cancel()
	err := sync(ctx)
	return err == nil, err != nil && ctx.Err() != nil
}
