package cluster

import (
	"context"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/link"
)

// wire is a link that obeys its Network.
type wire struct {
	link.Link
	from    *host
	address string
}

// route returns a nil host if nothing has listened at the address yet.
func (w *wire) route() (to *host, open bool, interceptor Interceptor) {
	n := w.from.network
	n.mu.RLock()
	defer n.mu.RUnlock()
	to = n.hosts[w.address]
	open = to != nil && !to.dead() && !w.from.dead() && n.cut[[2]string{w.from.name, to.name}] <= 0
	return to, open, n.intercept
}

func (w *wire) Up() bool {
	_, open, _ := w.route()
	return open && w.Link.Up()
}

func (w *wire) Start(ctx context.Context, request *clusterv1.Request, done link.Done) {
	switch to, open, interceptor := w.route(); {
	case !open:
		done.OrIgnore()(nil, ErrRefused)
	case interceptor == nil:
		w.deliver(ctx, request, done)
	default:
		interceptor(Message{From: w.from.name, To: to.name, Request: request, Done: done.OrIgnore(), OneWay: done == nil, wire: w, ctx: ctx})
	}
}

// deliver hands a request to whatever runs at the address now. If that is killed before it answers,
// the sender hears at once, as it would from a broken connection.
func (w *wire) deliver(ctx context.Context, request *clusterv1.Request, done link.Done) {
	if done == nil {
		w.Link.Start(ctx, request, nil)
		return
	}
	to, _, _ := w.route()
	if to.dead() {
		done(nil, ErrRefused)
		return
	}
	spare := context.AfterFunc(to.life, func() { done(nil, ErrLost) })
	w.Link.Start(ctx, request, func(response *clusterv1.Response, err error) {
		if spare() {
			done(response, err)
		}
	})
}
