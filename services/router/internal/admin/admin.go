// Package admin changes and describes the schema, takes nodes out of the ring, and reports on the cluster.
package admin

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/environment"
	"github.com/hengedb/henge/pkg/leaders"
	"github.com/hengedb/henge/pkg/link"
	"github.com/hengedb/henge/services/router/internal/survey"
)

const reportPatience = 2 * time.Second

// Admin is safe for concurrent use.
type Admin struct {
	Env     environment.Env
	Store   *catalog.Store
	Cache   *catalog.Cache
	Nodes   *link.Pool
	Leaders *leaders.Caller

	silence   silence
	repairers atomic.Uint32
}

// latest returns the catalog as etcd has it or, failing that, as last known.
func (a *Admin) latest(ctx context.Context) (snapshot *catalog.Snapshot, etcdUp bool) {
	etcdUp = a.silence.ask(ctx, func(ctx context.Context) error {
		_, err := a.Store.Sync(ctx)
		return err
	})
	return a.Cache.Current(), etcdUp
}

// change edits the catalog, and hands the result to the storage nodes. From then on they refuse
// requests made for the old schema, which is how gateways learn of the new one.
func (a *Admin) change(ctx context.Context, name string, edit func(*catalog.Snapshot, *catalog.Change) error) (err error) {
	ctx, span := a.Env.StartSpan(ctx, name)
	defer func() { span.End(err) }()
	revision, err := a.Store.Update(ctx, edit)
	if err != nil {
		return err
	}
	a.Env.Log.Info("the catalog changed", "change", name, "revision", revision)
	// The change is made, so running out of time from here on is not a failure.
	if snapshot, err := a.Cache.Await(ctx, revision); err == nil {
		survey.Push(ctx, a.Nodes, snapshot, snapshot.Nodes, reportPatience)
	}
	return nil
}

// SetRepairers takes the repair services that are running.
func (a *Admin) SetRepairers(listed []catalog.Instance) { a.repairers.Store(uint32(len(listed))) }
