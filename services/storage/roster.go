package storage

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/lifecycle"
	"github.com/hengedb/henge/pkg/link"
	"github.com/hengedb/henge/services/storage/internal/peers"
)

const (
	lost = hengev1.NodeState_NODE_STATE_LOST

	// callPatience is how long a node has to answer a roll call.
	callPatience = 2 * time.Second
	retryTicks   = 10
	// startTicks is how long a node that needs its peers waits for them, as they may be starting too.
	startTicks = 30
)

// roster is the catalog's list of nodes, and a way to ask them how they are.
type roster struct {
	config Config
	store  *catalog.Store
	cache  *catalog.Cache
	links  *link.Pool
}

// withRoster gives one to a node that is not serving. It waits for etcd, and for the cluster to be
// founded, as long as ctx lasts.
func withRoster(ctx context.Context, config Config, cache *catalog.Cache, use func(roster) error) error {
	r := roster{config, catalog.NewStore(config.Etcd, cache), cache, link.NewPool(config.Network)}
	defer r.links.Close()
	notice := time.AfterFunc(2*time.Second, func() { config.Env.Log.Info("a node without data waits for etcd and for the cluster's first router") })
	defer notice.Stop()
	for {
		if err := r.store.Load(ctx); err != nil {
			return fmt.Errorf("read the cluster from etcd: %w", err)
		}
		if cache.Current().Revision() > 0 {
			break
		}
		time.Sleep(retryPause)
	}
	notice.Stop()

	var following sync.WaitGroup
	defer following.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	following.Go(func() { r.store.Follow(ctx, config.Env.Log) })
	return use(r)
}

// holder returns the node that has a name, or nil. One that is lost has given its name up.
func holder(snapshot *catalog.Snapshot, name string) *clusterv1.Node {
	if i := slices.IndexFunc(snapshot.Nodes, func(node *clusterv1.Node) bool { return node.Name == name && node.State != lost }); i >= 0 {
		return snapshot.Nodes[i]
	}
	return nil
}

// roll holds the status of each node that answered.
type roll map[uint64]*hengev1.NodeStatus

// call asks a node, and those that share a range with it, how they are.
func (r roster) call(ctx context.Context, node uint64) roll {
	ctx, cancel := context.WithTimeout(ctx, callPatience)
	defer cancel()
	snapshot, answers := r.cache.Current(), roll{}
	asked := (&peers.Ring{Self: node}).Neighbours(snapshot)
	asked[node] = true
	request := &clusterv1.Request{Kind: &clusterv1.Request_Report{Report: &clusterv1.Report{KnownRevision: snapshot.Revision()}}}
	var mu sync.Mutex
	var calls sync.WaitGroup
	for id := range asked {
		calls.Go(func() {
			if response, err := link.Call(ctx, r.links.Get(snapshot.Endpoint(id), link.Quick), request); err == nil {
				mu.Lock()
				defer mu.Unlock()
				answers[id] = response.Report.GetStatus()
			}
		})
	}
	calls.Wait()
	return answers
}

// canLose counts on no node that is damaged itself.
func (answers roll) canLose(snapshot *catalog.Snapshot, node *clusterv1.Node) error {
	if err := snapshot.CanLose(node, func(id uint64) bool { return answers[id] != nil && !answers[id].Damaged }); err != nil {
		return fmt.Errorf("%w: %w", ErrNotRebuilt, err)
	}
	return nil
}

// canReplace returns why a node without data must not take the place of the one that has its name.
func (r roster) canReplace(snapshot *catalog.Snapshot, old *clusterv1.Node, answers roll) error {
	switch {
	case answers[old.Id] != nil:
		return fmt.Errorf("the name %s is in use by the node at %s; give this one another --name", old.Name, old.Address)
	case old.Datacenter != r.config.Datacenter:
		return fmt.Errorf("the name %s belongs to a node of datacenter %s; start this one there to replace it, or give it another --name", old.Name, old.Datacenter)
	}
	if err := answers.canLose(snapshot, old); err != nil {
		return fmt.Errorf("%s lacks the data of node %s, and %w. Or put its own directory back", r.config.Dir, old.Name, err)
	}
	return nil
}

// giveUp marks a node as lost, if it is not gone already and the others can do without it.
func (r roster) giveUp(ctx context.Context, id uint64) error {
	answers := r.call(ctx, id)
	_, err := r.store.Update(ctx, func(snapshot *catalog.Snapshot, change *catalog.Change) error {
		node := snapshot.Node(id)
		if node == nil || node.State == lost {
			return nil
		}
		change.PutNode(asLost(node))
		return answers.canLose(snapshot, node)
	})
	return err
}

func asLost(node *clusterv1.Node) *clusterv1.Node {
	node = proto.CloneOf(node)
	node.State = lost
	return node
}

// patiently repeats an attempt for as long as etcd is down, and for a short while if peers are.
func (r roster) patiently(ctx context.Context, attempt func() error) error {
	for began := time.Now(); ; {
		err := attempt()
		again := fault.Transient(err) || errors.Is(err, ErrNotRebuilt) && time.Since(began) < startTicks*r.config.Tick
		if !again || !lifecycle.Sleep(ctx, r.config.Tick) {
			return err
		}
	}
}
