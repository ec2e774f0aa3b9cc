package link

import (
	"context"
	"sync"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/lifecycle"
)

// gate is a listener's Handler. It counts the requests in progress, so that they can drain.
type gate struct {
	handler  Handler
	mu       sync.RWMutex
	draining context.Context
	close    context.CancelFunc
	running  sync.WaitGroup
}

func newGate(handler Handler) *gate {
	g := &gate{handler: handler}
	g.draining, g.close = context.WithCancel(context.Background())
	return g
}

func (g *gate) open() bool { return g.draining.Err() == nil }

func (g *gate) Start(ctx context.Context, request *clusterv1.Request, done Done) {
	g.mu.RLock()
	admitted := g.open()
	if admitted {
		g.running.Add(1)
	}
	g.mu.RUnlock()
	if !admitted {
		done(nil, errDraining)
		return
	}
	g.handler.Start(ctx, request, func(response *clusterv1.Response, err error) {
		done(response, err)
		g.running.Done()
	})
}

func (g *gate) drain(ctx context.Context) {
	g.mu.Lock()
	g.close()
	g.mu.Unlock()
	lifecycle.Wait(ctx, g.running.Wait)
}
