package core

import (
	"cmp"
	"context"
	"strings"
	"sync"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/balancer"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/link"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/services/gateway/internal/access"
	"github.com/hengedb/henge/services/gateway/internal/cache"
)

// TableName names a table. An empty keyspace is the default one.
type TableName struct {
	Keyspace, Table string
}

// tables caches definitions. Nothing tells it of a change: a request made for an old definition is
// refused, here or by storage, and that is when it asks again.
type tables struct {
	routers *balancer.Balancer
	users   *access.Directory
	rows    *cache.Cache
	// target is what every table's begins as.
	target *clusterv1.Target
	byName sync.Map // TableName to *table
	// turns lets the many requests that meet one change share one question to a router.
	turns [64]chan struct{}
}

func newTables(routers *balancer.Balancer, users *access.Directory, rows *cache.Cache, target *clusterv1.Target) *tables {
	t := &tables{routers: routers, users: users, rows: rows, target: target}
	for i := range t.turns {
		t.turns[i] = make(chan struct{}, 1)
	}
	return t
}

// maxSchemaRaces is how many times a table may change under one request.
const maxSchemaRaces = 3

// with is withAll for one table.
func (t *tables) with(ctx context.Context, name TableName, work func(*table) error) error {
	return t.withAll(ctx, []TableName{name}, func(known []*table) error { return work(known[0]) })
}

// withAll runs work with the tables' definitions, if the caller may see them. If that fails in a way that a newer definition
// could explain, and there is one, it runs work again. Such failures change nothing.
func (t *tables) withAll(ctx context.Context, names []TableName, work func([]*table) error) error {
	caller, err := t.users.Caller(ctx)
	if err != nil {
		return err
	}
	known := make([]*table, len(names))
	for i, name := range names {
		if known[i] = t.cached(name); known[i] == nil || known[i].base.Definition.Restoring || !caller.Sees(access.ScopeOf(known[i].Table)) {
			if known[i], err = t.usable(ctx, caller, name, time.Now()); err != nil {
				return err
			}
		}
	}
	for race := 0; ; race++ {
		err = work(known)
		if race == maxSchemaRaces || !fault.Is(err, fault.StaleCatalog, fault.UnknownColumn, fault.WrongType, fault.MissingKey, fault.InvalidRequest, fault.InvalidPageToken, fault.IndexNotFound, fault.IndexBuilding, fault.CursorExpired, fault.PermissionDenied) {
			return err
		}
		again, failed := fault.Is(err, fault.StaleCatalog), time.Now()
		for i, name := range names {
			latest, err := t.usable(ctx, caller, name, failed)
			if err != nil {
				return err
			}
			again, known[i] = again || latest.Version != known[i].Version, latest
		}
		if !again {
			return err
		}
	}
}

// usable is visible for a table's rows.
func (t *tables) usable(ctx context.Context, caller access.Caller, name TableName, after time.Time) (*table, error) {
	latest, err := t.visible(ctx, caller, name, after)
	if err != nil {
		return nil, err
	}
	return latest, latest.base.CheckRestored()
}

func (n TableName) full() TableName {
	return TableName{cmp.Or(n.Keyspace, schema.DefaultKeyspace), n.Table}
}

func (t *tables) forget(name TableName) { t.byName.Delete(name.full()) }

func (t *tables) cached(name TableName) *table {
	if known, ok := t.byName.Load(name.full()); ok {
		return known.(*table)
	}
	return nil
}

// refresh returns a definition that a router gave after a given time.
func (t *tables) refresh(ctx context.Context, name TableName, after time.Time) (*table, error) {
	name = name.full()
	turn := t.turns[xxhash.Sum64String(name.Table)%uint64(len(t.turns))]
	select {
	case turn <- struct{}{}:
		defer func() { <-turn }()
	case <-ctx.Done():
		return nil, fault.From(ctx.Err())
	}
	if known := t.cached(name); known != nil && known.asked.After(after) {
		return known, nil
	}

	asked := time.Now()
	resolve := &clusterv1.ResolveTable{Keyspace: name.Keyspace, Table: name.Table}
	response, err := t.routers.Call(ctx, link.Quick, balancer.Reads, &clusterv1.Request{Kind: &clusterv1.Request_ResolveTable{ResolveTable: resolve}})
	if fault.Is(err, fault.TableNotFound, fault.KeyspaceNotFound) {
		t.forget(name)
	}
	if err != nil {
		return nil, err
	}
	latest, err := tableOf(response.Table, t.target, asked)
	if err != nil {
		return nil, err
	}
	t.rows.Track(latest.base.Table)
	// The name may share the memory of a large request.
	t.byName.Store(TableName{strings.Clone(name.Keyspace), strings.Clone(name.Table)}, latest)
	return latest, nil
}
