package cache

import (
	"context"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/environment"
	"github.com/hengedb/henge/pkg/fault"
)

// Source reads a get's whole row from the cluster. It may still be running after Read has returned.
type Source func(context.Context, hengev1.Consistency) (*clusterv1.Page, error)

// reading is one call of Read.
type reading struct {
	*Cache
	Get
	key      string
	admit    func() error
	admitted bool
	span     environment.Span
}

// Read answers a get with a page, which may be nil if there is no row. Before a get causes any read of the
// cluster, it has to pass admit, which must not block. Read reports whether it has, and so must be paid for.
func (c *Cache) Read(ctx context.Context, get Get, admit func() error, source Source) (page *clusterv1.Page, admitted bool, err error) {
	r := reading{Cache: c, Get: get, key: string(get.Key), admit: admit}
	ctx, r.span = c.env.StartSpan(ctx, "gateway.cache")
	page, err = r.answer(ctx, source)
	r.span.End(err)
	return page, r.admitted, err
}

func (r *reading) answer(ctx context.Context, source Source) (*clusterv1.Page, error) {
	if kept := r.lookup(r.Get, r.key); kept != nil {
		return r.hit(ctx, kept), nil
	}
	for again := false; ; again = true {
		kept, f, err := r.board(ctx, source)
		switch {
		case err != nil:
			return nil, err
		case kept != nil:
			return r.hit(ctx, kept), nil
		case f == nil:
			return r.bypass(ctx, source)
		case r.admitted:
			r.misses.Add(ctx, 1)
			r.span.Text("cache", "miss")
		default:
			r.joined.Add(ctx, 1)
			r.span.Text("cache", "joined")
		}
		if !r.await(ctx, f) {
			return r.bypass(ctx, source)
		}
		// A cell may have expired between another's read and this get. The next read is later than both.
		if r.admitted || again || !r.expired(f.row) {
			return f.page, nil
		}
	}
}

func (r *reading) hit(ctx context.Context, kept *row) *clusterv1.Page {
	r.hits.Add(ctx, 1)
	r.span.Text("cache", "hit")
	return kept.page(r.Key)
}

// bypass reads as if there were no cache. That also finds out whether a failure was the caller's to know.
func (r *reading) bypass(ctx context.Context, source Source) (*clusterv1.Page, error) {
	if ctx.Err() != nil {
		return nil, fault.From(ctx.Err())
	}
	if err := r.pay(); err != nil {
		return nil, err
	}
	r.bypassed.Add(ctx, 1)
	r.span.Text("cache", "bypassed")
	return source(ctx, r.Level)
}

func (r *reading) pay() (err error) {
	if !r.admitted {
		err = r.admit()
		r.admitted = err == nil
	}
	return err
}
