// Package admin changes and describes the schema, and reports on the cluster.
package admin

import (
	"context"
	"sync"
	"time"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/environment"
	"github.com/hengedb/henge/pkg/leaders"
	"github.com/hengedb/henge/pkg/link"
)

const reportPatience = 2 * time.Second

// Admin is safe for concurrent use.
type Admin struct {
	Env     environment.Env
	Store   *catalog.Store
	Cache   *catalog.Cache
	Nodes   *link.Pool
	Leaders *leaders.Caller

	silence silence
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
	a.Env.Log.Info("the schema changed", "change", name, "revision", revision)
	// The change is made, so running out of time from here on is not a failure.
	if snapshot, err := a.Cache.Await(ctx, revision); err == nil {
		a.ask(ctx, snapshot, &clusterv1.Report{KnownRevision: snapshot.Revision(), Catalog: snapshot.Catalog})
	}
	return nil
}

// ask sends a report request to every storage node, and returns the answers by their position in
// the snapshot: nil for a node that gave none.
func (a *Admin) ask(ctx context.Context, snapshot *catalog.Snapshot, report *clusterv1.Report) []*hengev1.NodeStatus {
	ctx, cancel := context.WithTimeout(ctx, reportPatience)
	defer cancel()
	request := &clusterv1.Request{Kind: &clusterv1.Request_Report{Report: report}}
	statuses := make([]*hengev1.NodeStatus, len(snapshot.Nodes))
	var asking sync.WaitGroup
	for i, node := range snapshot.Nodes {
		asking.Go(func() {
			response, _ := link.Call(ctx, a.link(snapshot, node), request)
			statuses[i] = response.GetReport().GetStatus()
		})
	}
	asking.Wait()
	return statuses
}

func (a *Admin) link(snapshot *catalog.Snapshot, node *clusterv1.Node) link.Link {
	return a.Nodes.Get(snapshot.Endpoint(node.Id), link.Quick)
}
