package storage

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/lifecycle"
	"github.com/hengedb/henge/pkg/limits"
)

// Two refusals of Start that a supervisor should tell from the rest.
var (
	// ErrLeft is for good.
	ErrLeft = errors.New("this node has left the cluster")
	// ErrNotRebuilt may pass once other nodes are back.
	ErrNotRebuilt = errors.New("it cannot be rebuilt from the other nodes now")
)

// Node is a running storage node. It stops serving when it leaves the cluster, and becomes a new, empty
// member of the same name when its files are damaged.
type Node struct {
	config Config
	// current is nil while the node does not serve.
	current  atomic.Pointer[member]
	overseer lifecycle.Stack
}

// Start recovers the node's data and serves it. A new node waits, as long as ctx lasts, for etcd
// and for a router to have founded the cluster. One that has run before needs neither.
func Start(ctx context.Context, config Config) (*Node, error) {
	n := &Node{config: config.withDefaults()}
	if err := checkLabels(n.config); err != nil {
		return nil, err
	}
	if err := n.begin(ctx); err != nil {
		return nil, err
	}
	n.overseer.Go(n.oversee)
	return n, nil
}

func (n *Node) begin(ctx context.Context) error {
	started, err := startMember(ctx, n.config)
	if fault.Is(err, fault.Corrupt) {
		if err = abandonData(ctx, n.config, err); err == nil {
			started, err = startMember(ctx, n.config)
		}
	}
	n.current.Store(started)
	return err
}

// oversee stops each member that the catalog has done with, until ctx ends.
func (n *Node) oversee(ctx context.Context) {
	for log := n.config.Env.Log; ctx.Err() == nil; {
		old := n.current.Load()
		askedToLeave := old.awaitDeparture(ctx)
		if ctx.Err() != nil {
			return
		}
		n.current.Store(nil)
		draining, cancel := context.WithTimeout(ctx, limits.RequestTime)
		err := old.stop(draining)
		if cancel(); err != nil {
			log.Error("stopping failed", "error", err)
		}
		if askedToLeave || !old.engine.Damaged() {
			log.Warn("this node has left the cluster, and serves no more; it can be stopped, and its directory deleted", "dir", n.config.Dir)
			return
		}
		n.beginAgain(ctx, old.ring.Self)
	}
}

// beginAgain returns once a new member serves, or ctx has ended.
func (n *Node) beginAgain(ctx context.Context, old uint64) {
	persevere(ctx, n.config, "the node could not begin again empty; retrying", func() error {
		if err := setAside(n.config, old); err != nil {
			return err
		}
		return n.begin(ctx)
	})
}

// persevere runs attempt until it succeeds or ctx ends, and logs each new way in which it fails.
func persevere(ctx context.Context, config Config, message string, attempt func() error) {
	for last := ""; ; {
		err := attempt()
		if err == nil || ctx.Err() != nil {
			return
		}
		if err.Error() != last {
			last = err.Error()
			config.Env.Log.Error(message, "error", err)
		}
		if !lifecycle.Sleep(ctx, retryTicks*config.Tick) {
			return
		}
	}
}

// Ready reports whether the node serves requests.
func (n *Node) Ready() bool { return n.current.Load() != nil }

// Rejoined reports whether it is ready, and the other nodes have had time to notice.
func (n *Node) Rejoined() bool {
	current := n.current.Load()
	return current != nil && current.groups.Rejoined()
}

// Stop finishes the requests in progress, for as long as ctx lasts, and closes the database.
func (n *Node) Stop(ctx context.Context) error {
	err := n.overseer.Stop(ctx)
	if last := n.current.Swap(nil); last != nil {
		err = errors.Join(err, last.stop(ctx))
	}
	return err
}
