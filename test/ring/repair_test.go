package ring_test

import (
	"bytes"
	"io"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
	"github.com/hengedb/henge/services/repair"
	"github.com/hengedb/henge/services/router"
	"github.com/hengedb/henge/test/cluster"
)

const (
	hintsOff = -1

	repairPasses = "henge.repair.passes"
	rowsCompared = "henge.repair.rows_compared"
	rowsMended   = "henge.repair.rows_mended"
	bytesMoved   = "henge.repair.bytes_moved"
)

func eagerly(config *repair.Config) { config.Interval, config.Bytes = 40*time.Millisecond, 256<<20 }

// inSmallChunks has a pass read 16 rows at a time, and a few chunks a second.
func inSmallChunks(config *repair.Config) {
	config.Interval, config.Bytes = 40*time.Millisecond, 128<<10
}

func deleteOf(key columns) *hengev1.Write {
	return &hengev1.Write{Kind: &hengev1.Write_Delete{Delete: &hengev1.DeleteRequest{Table: "t", Key: key}}}
}

// writeEach makes a write at QUORUM for each number from one up to another.
func (r *ring) writeEach(from, to int, write func(i int) *hengev1.Write) {
	r.t.Helper()
	for from < to {
		request := &hengev1.BatchWriteRequest{}
		for ; from < to && len(request.Writes) < 100; from++ {
			request.Writes = append(request.Writes, write(from))
		}
		response, err := r.BatchWrite(r.t.Context(), request)
		require.NoError(r.t, err)
		require.Empty(r.t, response.Failures)
	}
}

func putAccount(p int) *hengev1.Write { return putOf(with(account(p), "v", text("first"))) }

// converged reports whether every node stores the same of a table. It repairs nothing.
func converged(t testing.TB, c *cluster.Cluster, table string) bool {
	var first []*clusterv1.Entry
	for i, node := range c.Nodes {
		stored, err := node.Stored(t.Context(), table)
		if i == 0 {
			first = stored
		}
		if err != nil || !slices.EqualFunc(first, stored, func(a, b *clusterv1.Entry) bool { return proto.Equal(a, b) }) {
			return false
		}
	}
	return true
}

func (r *ring) stored(node int, table string) []*clusterv1.Entry {
	r.t.Helper()
	entries, err := r.Nodes[node].Stored(r.t.Context(), table)
	require.NoError(r.t, err)
	return entries
}

func allRepaired(status *hengev1.StatusResponse) bool {
	return !slices.ContainsFunc(status.Ranges, func(r *hengev1.RangeStatus) bool { return r.RepairAgeSeconds == nil })
}

// awaitMore waits until a counter of the repair services has risen by some amount.
func (r *ring) awaitMore(counter string, by int64) {
	r.t.Helper()
	from := r.Count("repair", counter)
	r.eventually(func() bool { return r.Count("repair", counter) >= from+by })
}

// awaitIdle waits until some passes in a row have read nothing, and returns how many rows were read before.
func (r *ring) awaitIdle(ranges int64) int64 {
	r.t.Helper()
	for range 50 {
		compared := r.Count("repair", rowsCompared)
		if r.awaitMore(repairPasses, 4*ranges); r.Count("repair", rowsCompared) == compared {
			return compared
		}
	}
	require.Fail(r.t, "the passes go on reading")
	return 0
}

func TestANodeThatMissedWritesAndDeletesConvergesUnaided(t *testing.T) {
	r := start(t, cluster.Options{HintBytes: hintsOff, Ranges: 2})
	r.writeEach(2, 1000, putAccount)
	r.writeEach(0, 5000, func(c int) *hengev1.Write { return putOf(key(c)) })
	r.Nodes[0].Stop()
	r.writeEach(500, 1500, func(p int) *hengev1.Write { return putOf(with(account(p), "v", text("second"))) })
	r.writeEach(2, 250, func(p int) *hengev1.Write { return deleteOf(account(p)) })
	// One partition takes several chunks, and is mended in each.
	r.writeEach(0, 50, func(i int) *hengev1.Write { return deleteOf(key(100 * i)) })
	require.NoError(t, r.Nodes[0].Start())
	r.only(1, func() { r.put(one, account(2000)) })
	r.only(2, func() { r.put(one, account(2001)) })
	require.False(t, converged(t, r.Cluster, "t"))
	require.False(t, allRepaired(r.status()))

	r.AddRepairer(eagerly)
	r.eventually(func() bool { return allRepaired(r.status()) })
	require.True(t, converged(t, r.Cluster, "t"))
	r.only(0, func() { require.Len(t, r.scan(&hengev1.ScanRequest{Table: "t", Consistency: one}), 1250+4950+2) })
	require.Zero(t, r.Count("storage", "henge.storage.read_repaired_rows"))
}

func TestRepairMovesOnlyTheRowsThatDiffer(t *testing.T) {
	const rows, size = 4000, 2000
	r := start(t, cluster.Options{HintBytes: hintsOff, Ranges: 1})
	big := func(p int) *hengev1.Write { return putOf(with(account(p), "v", client.Blob(make([]byte, size)))) }
	r.writeEach(0, rows, big)
	r.eventually(func() bool { return converged(t, r.Cluster, "t") })
	r.without(func() { r.writeEach(0, 3, big) }, 2)

	r.AddRepairer(func(config *repair.Config) { config.Interval, config.Bytes = time.Hour, 256<<20 })
	r.eventually(func() bool { return r.Count("repair", repairPasses) == 1 })
	require.True(t, converged(t, r.Cluster, "t"))
	require.EqualValues(t, 3, r.Count("repair", rowsMended))
	require.Less(t, r.Count("repair", bytesMoved), int64(rows*size/100))
}

func TestAnUnchangedTableIsReadAgainOnlyByTheScrub(t *testing.T) {
	r := startOrdered(t, cluster.Options{Ranges: 2})
	r.writeEach(0, 100, putAccount)
	putLoose := func(p int) {
		_, err := r.Put(t.Context(), &hengev1.PutRequest{Table: "loose", Row: account(p), Consistency: all})
		require.NoError(t, err)
	}
	putLoose(1)
	r.AddRepairer(eagerly)
	compared := r.awaitIdle(2)
	require.GreaterOrEqual(t, compared, int64(101))

	// The replicas remember what was compared, so another instance reads nothing either.
	r.KillRepairer(0)
	require.NoError(t, r.StartRepairer(0))
	require.Equal(t, compared, r.awaitIdle(2))
	putLoose(1)
	r.awaitMore(repairPasses, 4)
	require.Greater(t, r.awaitIdle(2), compared)
	require.Less(t, r.Count("repair", rowsCompared), compared+10, "only the table that changed is read")

	r.Advance(repair.DefaultScrubInterval)
	r.eventually(func() bool { return r.Count("repair", rowsCompared) > compared+101 })
}

func TestAnIdlePassLogsAndWritesNothingButKeepsTheAgeFresh(t *testing.T) {
	r := start(t, cluster.Options{Tick: quickTick, Ranges: 3})
	r.writeEach(0, 20, putAccount)
	r.AddRepairer(eagerly)
	r.awaitIdle(3)
	r.settled(1, 1, 1)

	var woken atomic.Int64
	r.Network.Intercept(func(m cluster.Message) {
		if m.Request.GetLead() != nil {
			woken.Add(1)
		}
		m.Deliver(m.Done)
	})
	r.Advance(10 * time.Minute)
	r.eventually(func() bool {
		return !slices.ContainsFunc(r.status().Ranges, func(r *hengev1.RangeStatus) bool { return r.GetRepairAgeSeconds() >= 600 })
	})
	require.Zero(t, woken.Load())

	// The fresh time was kept in memory alone.
	r.KillRepairer(0)
	for _, node := range r.Nodes {
		node.Stop()
		require.NoError(t, node.Start())
	}
	for _, held := range r.status().Ranges {
		require.GreaterOrEqual(t, held.GetRepairAgeSeconds(), uint64(600))
	}
}

func TestWithAReplicaDownTheOthersAreMendedButTheRangeIsNotRepaired(t *testing.T) {
	r := start(t, cluster.Options{HintBytes: hintsOff, Ranges: 1})
	r.only(1, func() { r.put(one, key(1)) })
	r.Nodes[2].Stop()
	r.AddRepairer(eagerly)
	r.eventually(func() bool { return len(r.stored(0, "t")) == 1 })
	require.Zero(t, r.Count("repair", repairPasses))

	require.NoError(t, r.Nodes[2].Start())
	r.eventually(func() bool { return allRepaired(r.status()) })
	require.Len(t, r.stored(2, "t"), 1)
}

func TestAMendedRowCrossesToAnotherDatacenterOnce(t *testing.T) {
	r := start(t, cluster.Options{Datacenters: 2, Nodes: 6, Ranges: 1, HintBytes: hintsOff, Log: io.Discard})
	before, row := r.Count("storage", crossingBytes), with(key(2), "v", client.Blob(incompressible(300_000)))
	r.without(func() { r.put(localQuorum, row) }, 1, 3, 5)

	r.AddRepairer(eagerly)
	r.eventually(func() bool { return converged(t, r.Cluster, "t") })
	require.Len(t, r.stored(5, "t"), 1)
	require.InDelta(t, 400_000, r.Count("storage", crossingBytes)-before, 100_000)
}

func TestRepairServicesShareTheRanges(t *testing.T) {
	r := start(t, cluster.Options{HintBytes: hintsOff, Ranges: 32})
	r.AddRepairer(eagerly)
	r.AddRepairer(eagerly)
	r.eventually(func() bool { return r.status().Repairers == 2 })
	r.awaitMore(repairPasses, 3*32)

	r.without(func() { r.writeEach(0, 500, putAccount) }, 2)
	r.eventually(func() bool { return converged(t, r.Cluster, "t") })
	for i := range 2 {
		require.Positive(t, r.Count(cluster.RepairerName(i), rowsMended))
	}

	r.KillRepairer(0)
	r.without(func() { r.writeEach(500, 1000, putAccount) }, 1)
	r.eventually(func() bool { return converged(t, r.Cluster, "t") })
}

func TestARepairServiceResumesThePassOfOneThatDied(t *testing.T) {
	const rows = 1000
	r := start(t, cluster.Options{HintBytes: hintsOff, Ranges: 1})
	r.without(func() { r.writeEach(0, rows, putAccount) }, 2)
	r.AddRepairer(inSmallChunks)
	r.eventually(func() bool { return r.Count("repair", rowsCompared) >= 80 })
	r.KillRepairer(0)

	r.AddRepairer(func(config *repair.Config) { config.Interval = 4 * time.Second })
	r.eventually(func() bool { return r.Count("repair-2", repairPasses) > 0 })
	require.True(t, converged(t, r.Cluster, "t"))
	require.EqualValues(t, 1, r.Count("repair-2", "henge.repair.passes_resumed"))
	require.Less(t, r.Count("repair-2", rowsCompared)%rows, int64(rows-32))
	require.Positive(t, r.Count("repair-2", rowsCompared)%rows)
}

// misapply has some nodes apply a write of the ordered table with other values than the leader's.
func (r *ring) misapply(values map[string]string) {
	r.Network.Intercept(func(m cluster.Message) {
		if wrong := values[m.To]; wrong != "" && m.Request.GetRaft() != nil {
			m.Request = proto.CloneOf(m.Request)
			for _, message := range m.Request.GetRaft().Messages {
				for _, entry := range message.Entries {
					entry.Command = bytes.ReplaceAll(entry.Command, []byte("the right one"), []byte(wrong))
				}
			}
		}
		m.Deliver(m.Done)
	})
	defer r.Network.Heal()
	r.put(quorum, with(key(1), "v", text("the right one")))
	for node := range r.Nodes {
		r.eventually(func() bool { return len(r.stored(node, "t")) == 1 })
	}
	require.False(r.t, converged(r.t, r.Cluster, "t"))
}

func (r *ring) followers() (names []string) {
	r.eventually(func() bool {
		held := r.status().Ranges[0]
		names = held.Range.Nodes[1:]
		return held.Leader == held.Range.Nodes[0]
	})
	return names
}

func TestAnOrderedReplicaThatDiffersIsRebuilt(t *testing.T) {
	r := startOrdered(t, cluster.Options{Ranges: 1, Log: io.Discard, Router: func(config *router.Config) { config.PlanInterval = 100 * time.Millisecond }})
	r.misapply(map[string]string{r.followers()[1]: "the wrong one"})
	r.AddRepairer(eagerly)
	r.eventually(func() bool { return allRepaired(r.status()) })
	require.EqualValues(t, 1, r.Count("repair", "henge.repair.replicas_condemned"))
	// The range may still be moving, and a node refuses to show its rows under an old descriptor.
	r.eventually(func() bool {
		stored, err := r.Nodes[0].Stored(t.Context(), "t")
		return err == nil && len(stored) == 1 && bytes.Contains(stored[0].Record, []byte("the right one")) && converged(t, r.Cluster, "t")
	})
}

func TestWithoutAMajorityNoOrderedReplicaIsCondemned(t *testing.T) {
	r := startOrdered(t, cluster.Options{Ranges: 1, Log: io.Discard})
	followers := r.followers()
	r.misapply(map[string]string{followers[0]: "one wrong one", followers[1]: "the other one"})
	r.AddRepairer(eagerly)
	r.awaitMore("henge.repair.disputes", 2)
	require.Zero(t, r.Count("repair", "henge.repair.replicas_condemned"))
	require.False(t, allRepaired(r.status()))
}

func TestAnIdleRangeDeletesExpiredOrderedRows(t *testing.T) {
	r := startOrdered(t, cluster.Options{Ranges: 1})
	r.AddRepairer(eagerly)
	r.put(quorum, key(0))
	r.writeEach(1, 300, func(c int) *hengev1.Write {
		write := putOf(key(c))
		write.GetPut().Options = &hengev1.WriteOptions{TtlSeconds: new(uint32(3600))}
		return write
	})
	r.awaitIdle(1)
	require.Len(t, r.stored(0, "t"), 300)

	r.Advance(2 * time.Hour)
	r.eventually(func() bool { return len(r.stored(0, "t")) == 1 && converged(t, r.Cluster, "t") })
}

func TestAnIdleRangeForgetsItsRequestIDs(t *testing.T) {
	r := startOrdered(t, cluster.Options{Ranges: 1, RequestIDTime: 300 * time.Millisecond})
	r.surely("t", key(1), "once")
	var logged atomic.Int64
	r.Network.Intercept(func(m cluster.Message) {
		if m.Request.GetLead().GetExpire() != nil {
			logged.Store(r.Count("repair", repairPasses) + 1)
		}
		m.Deliver(m.Done)
	})
	r.AddRepairer(eagerly)
	// The entries that make it forget stop once it has.
	r.eventually(func() bool { return logged.Load() > 0 && r.Count("repair", repairPasses) > logged.Load()+10 })
	require.Contains(t, r.surely("t", key(1), "once"), "n=2")
}
