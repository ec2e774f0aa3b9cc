package ring_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/services/router"
	"github.com/hengedb/henge/services/storage"
	"github.com/hengedb/henge/test/cluster"
)

// startFillable returns a ring of one range that plans and purges quickly, and the space on up to four nodes' disks.
func startFillable(t *testing.T, options cluster.Options) (*ring, map[string]*space) {
	spaces := map[string]*space{"storage-1": {}, "storage-2": {}, "storage-3": {}, "storage-4": {}}
	options.Ranges, options.Tick = 1, quickTick
	options.Router = func(config *router.Config) { config.PlanInterval, config.DeadAfter = quickPlans, time.Second }
	options.Storage = func(config *storage.Config) {
		config.PurgeDelay, config.FS = purgeDelay, smallDisk{config.FS, spaces[config.Name]}
	}
	r := start(t, options)
	r.SetClock(cluster.GatewayName(0), time.Minute)
	return r, spaces
}

func (r *ring) fill(spaces map[string]*space, names ...string) {
	for _, name := range names {
		spaces[name].foreign.Store(diskSize)
	}
	r.eventually(func() bool {
		return !slices.ContainsFunc(r.status().Nodes, func(node *hengev1.NodeStatus) bool { return slices.Contains(names, node.Name) && !node.DiskFull })
	})
}

func (r *ring) awaitAPurge() {
	r.age()
	r.AddRepairer(eagerly)
	r.eventually(func() bool { return r.Count("repair", "henge.repair.rows_purged") > 0 })
}

func TestReadsOfAStaleReplicaAreRightWhenDisksAreFull(t *testing.T) {
	for name, full := range map[string][]string{"its own": {"storage-1"}, "all": {"storage-2", "storage-3", "storage-1"}} {
		t.Run(name, func(t *testing.T) {
			r, spaces := startFillable(t, cluster.Options{HintBytes: hintsOff})
			const partitions = 6 // So that each node coordinates some.
			for p := range partitions {
				r.put(all, columns{"p": number(p), "c": number(1), "v": text("old")})
				r.without(func() { r.put(quorum, columns{"p": number(p), "c": number(1), "v": text("new")}) }, 0)
			}
			r.awaitStatus(func(status *hengev1.StatusResponse) bool { return status.Ranges[0].Leader == "storage-1" })
			for _, name := range full {
				r.fill(spaces, name)
			}
			for p := range partitions {
				level := []hengev1.Consistency{serial, quorum}[p%2]
				var row *hengev1.Row
				r.eventually(func() bool {
					response, err := r.Get(t.Context(), &hengev1.GetRequest{Table: "t", Key: columns{"p": number(p), "c": number(1)}, Consistency: level})
					row = response.GetRow()
					return err == nil
				})
				require.Equal(t, "new", row.GetColumns()["v"].GetText(), "at %v", level)
			}
		})
	}
}

func TestAFullNodeTakesPartInPurges(t *testing.T) {
	r, spaces := startFillable(t, cluster.Options{})
	r.delete(all, key(1))
	r.fill(spaces, "storage-3")
	r.awaitAPurge()
}

func TestAFullNodeHandsOverTheRowsThatOnlyItHas(t *testing.T) {
	r, spaces := startFillable(t, cluster.Options{HintBytes: hintsOff})
	r.only(2, func() { r.put(one, key(1)) })
	r.fill(spaces, "storage-3")
	r.addNodes(1)
	r.eventually(func() bool { return r.decommission("storage-3") == nil })
	r.awaitSteady(nodesListed(3))
	require.NotEmpty(t, r.get(all, key(1)))
}

func TestAFullNodeDeliversTheOnlyCopyOfAWrite(t *testing.T) {
	r, spaces := startFillable(t, cluster.Options{Nodes: 4})
	replicas := r.status().Ranges[0].Range.Nodes
	bystander := r.Nodes[slices.IndexFunc(r.Nodes, func(node *cluster.Node) bool { return !slices.Contains(replicas, node.Name) })]
	for _, replica := range replicas {
		r.Network.Cut("router-1", replica)
		r.Network.Cut(bystander.Name, replica)
	}
	r.put(hengev1.Consistency_CONSISTENCY_ANY, key(1))
	r.fill(spaces, bystander.Name)
	r.Network.Heal()
	r.eventually(func() bool { return r.get(all, key(1)) != "" })
}

func TestANodeThatDiesWhileLeavingDoesNotStopPurges(t *testing.T) {
	r, _ := startFillable(t, cluster.Options{})
	r.addNodes(1)
	held := r.holdMoves(filling)
	require.NoError(t, r.decommission("storage-2"))
	r.eventually(func() bool { return held.Load() > 0 })
	cluster.Kill(r.Nodes[1])
	r.Network.Heal()
	r.awaitSteady(nodesListed(3))
	r.delete(all, key(1))
	r.awaitAPurge()
}

func TestADeadNodeIsReplacedAlthoughAnotherHasABadBlock(t *testing.T) {
	s := startStocked(t, cluster.Options{})
	s.spoil(s.Nodes[1], ".sst", s.flipRow)
	cluster.Kill(s.Nodes[0])
	require.NoError(t, s.Nodes[1].Start())
	s.addNodes(2)
	s.eventually(func() bool { return s.removeNode("storage-1") == nil })
	// The range with the block may have to wait for its dead replica.
	s.awaitStatus(func(status *hengev1.StatusResponse) bool {
		left := slices.DeleteFunc(status.Ranges, func(r *hengev1.RangeStatus) bool { return !slices.Contains(r.Range.Nodes, "storage-1") })
		return len(left) <= 1
	})
}
