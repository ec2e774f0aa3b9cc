package ring_test

import (
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.etcd.io/raft/v3/raftpb"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/test/cluster"
)

const (
	quickTick = 20 * time.Millisecond
	serial    = hengev1.Consistency_CONSISTENCY_SERIAL
)

// startOrdered returns a ring whose table "t" is ordered, and whose table "loose" is the same but tunable.
func startOrdered(t *testing.T, options cluster.Options) *ring {
	options.Tick = quickTick
	r := start(t, options)
	described, err := r.DescribeTable(t.Context(), &hengev1.DescribeTableRequest{Table: "t"})
	require.NoError(t, err)
	_, err = r.DropTable(t.Context(), &hengev1.DropTableRequest{Table: "t"})
	require.NoError(t, err)
	described.Table.Mode = hengev1.Mode_MODE_ORDERED
	r.create(described.Table)
	described.Table.Name, described.Table.Mode = "loose", hengev1.Mode_MODE_TUNABLE
	r.create(described.Table)
	return r
}

// advance moves every clock on, and returns once each node has heard the others'.
func (r *ring) advance(by time.Duration) {
	r.Advance(by)
	r.awaitBeats()
}

func (r *ring) awaitBeats() {
	var mu sync.Mutex
	beats := map[[2]string]int{}
	r.Network.Intercept(func(m cluster.Message) {
		m.Deliver(m.Done)
		if raft := m.Request.GetRaft(); raft != nil && raft.Group == nil {
			mu.Lock()
			defer mu.Unlock()
			beats[[2]string{m.From, m.To}]++
		}
	})
	defer r.Network.Heal()
	// The first may have read its clock before the call.
	r.eventually(func() bool {
		mu.Lock()
		defer mu.Unlock()
		return len(beats) == len(r.Nodes)*(len(r.Nodes)-1) && slices.Min(slices.Collect(maps.Values(beats))) >= 2
	})
}

// settled waits until the nodes lead that many ranges each, and every group is quiet.
func (r *ring) settled(leaders ...uint32) {
	r.t.Helper()
	r.eventually(func() bool {
		return slices.EqualFunc(r.status().Nodes, leaders, func(node *hengev1.NodeStatus, want uint32) bool {
			return node.Leaders == want && node.ActiveReplicas == 0
		})
	})
}

// increment adds 1 to column n of a row, and returns the row.
func (r *ring) increment(table string, key columns, requestID string) (string, error) {
	response, err := r.Update(r.t.Context(), &hengev1.UpdateRequest{
		Table: table, Key: key, Changes: []*hengev1.Change{client.Add("n", number(1))},
		Returning: hengev1.Returning_RETURNING_NEW, Options: &hengev1.WriteOptions{RequestId: requestID},
	})
	return show(response.GetRow()), err
}

// surely repeats an increment, under one id, through elections.
func (r *ring) surely(table string, key columns, requestID string) (row string) {
	r.t.Helper()
	r.eventually(func() bool {
		var err error
		row, err = r.increment(table, key, requestID)
		return err == nil
	})
	return row
}

func TestTablesAreOrderedUnlessTheyOrTheirKeyspaceSayOtherwise(t *testing.T) {
	r := start(t, cluster.Options{})
	_, err := r.CreateKeyspace(t.Context(), &hengev1.CreateKeyspaceRequest{Name: "loose", DefaultMode: hengev1.Mode_MODE_TUNABLE})
	require.NoError(t, err)
	for keyspace, want := range map[string]hengev1.Mode{"main": hengev1.Mode_MODE_ORDERED, "loose": hengev1.Mode_MODE_TUNABLE} {
		created, err := r.CreateTable(t.Context(), &hengev1.CreateTableRequest{Table: &hengev1.Table{Keyspace: keyspace, Name: "x", Columns: declare("p int"), PartitionKey: []string{"p"}}})
		require.NoError(t, err)
		require.Equal(t, want, created.Table.Mode)
	}
}

func TestLeadersSpreadGoQuietAndReturn(t *testing.T) {
	r := startOrdered(t, cluster.Options{Ranges: 12})
	r.settled(4, 4, 4)
	cluster.Kill(r.Nodes[0])
	r.eventually(func() bool { return r.status().Nodes[1].Leaders+r.status().Nodes[2].Leaders == 12 })
	for p := range 30 {
		r.surely("t", columns{"p": number(p), "c": number(0)}, fmt.Sprint(p))
	}
	require.NoError(t, r.Nodes[0].Start())
	r.settled(4, 4, 4)
	r.only(0, func() { require.Len(t, r.scan(&hengev1.ScanRequest{Table: "t", Consistency: one}), 30) })
}

func TestALeaderWhoseDiskStallsHandsOver(t *testing.T) {
	r := startOrdered(t, cluster.Options{Ranges: 1})
	r.settled(1, 0, 0)
	r.Nodes[0].SlowDisk(3 * time.Second)
	defer r.Nodes[0].SlowDisk(0)
	var servedBy atomic.Value
	r.Network.Intercept(func(m cluster.Message) {
		m.Deliver(func(response *clusterv1.Response, err error) {
			if m.From == "router-1" && response.GetOutcome() != nil {
				servedBy.Store(m.To)
			}
			m.Done(response, err)
		})
	})
	r.eventually(func() bool { return r.tryPut(quorum, key(1)) == nil && servedBy.Load() != "storage-1" })
}

func TestACandidateAsksForVotesOnlyOnceItsTermIsSynced(t *testing.T) {
	r := startOrdered(t, cluster.Options{Ranges: 1})
	r.settled(1, 0, 0)
	// Only node 2 gets to stand.
	r.Nodes[1].SlowDisk(2 * time.Second)
	defer r.Nodes[1].SlowDisk(0)
	var preVoted, voted atomic.Int64
	r.Network.Intercept(func(m cluster.Message) {
		for _, message := range m.Request.GetRaft().GetMessages() {
			if at := map[raftpb.MessageType]*atomic.Int64{raftpb.MsgPreVote: &preVoted, raftpb.MsgVote: &voted}[raftpb.MessageType(message.Type)]; at != nil && m.From == "storage-2" {
				at.CompareAndSwap(0, time.Now().UnixNano())
			}
		}
		if m.From != "storage-3" || !slices.ContainsFunc(m.Request.GetRaft().GetMessages(), func(m *clusterv1.RaftMessage) bool { return raftpb.MessageType(m.Type) == raftpb.MsgPreVote }) {
			m.Deliver(m.Done)
		}
	})
	cluster.Kill(r.Nodes[0])
	r.eventually(func() bool { return voted.Load() != 0 })
	require.GreaterOrEqual(t, time.Duration(voted.Load()-preVoted.Load()), 2*time.Second)
}

func TestWithoutAMajorityOnlyEventualReadsWork(t *testing.T) {
	r := startOrdered(t, cluster.Options{Ranges: 1})
	r.surely("t", key(1), "first")
	r.settled(1, 0, 0)
	r.only(0, func() {
		refused(t, r.tryPut(one, key(2)), fault.NotEnoughReplicas, "1 of 3 replicas answered")
		_, err := r.Get(t.Context(), &hengev1.GetRequest{Table: "t", Key: key(1)})
		refused(t, err, fault.NotEnoughReplicas, "1 of 3 replicas answered")
		require.Equal(t, []string{"c=1 n=1 p=1"}, r.query(&hengev1.QueryRequest{Consistency: one}))
	})
}

func TestConditionsAndReturnedRowsOnBothKindsOfTable(t *testing.T) {
	r := startOrdered(t, cluster.Options{})
	r.settled(6, 5, 5)
	for _, table := range []string{"t", "loose"} {
		insert := &hengev1.PutRequest{Table: table, Row: with(key(1), "v", text("a")), Condition: client.Not(client.Exists("p")), Returning: hengev1.Returning_RETURNING_OLD}
		put, err := r.Put(t.Context(), insert)
		require.NoError(t, err)
		require.Nil(t, put.Row)
		_, err = r.Put(t.Context(), insert)
		refused(t, err, fault.ConditionFailed, "nothing was changed")

		row, err := r.increment(table, key(1), "")
		require.NoError(t, err)
		require.Equal(t, "c=1 n=1 p=1 v=a", row)
		_, err = r.Update(t.Context(), &hengev1.UpdateRequest{Table: table, Key: key(1), Changes: []*hengev1.Change{client.Add("n", number(1)), client.Add("v", number(1))}})
		refused(t, err, fault.WrongType, `column "v"`)

		deletion := &hengev1.DeleteRequest{Table: table, Key: key(1), Condition: client.Equal("n", number(2)), Returning: hengev1.Returning_RETURNING_OLD}
		_, err = r.Delete(t.Context(), deletion)
		refused(t, err, fault.ConditionFailed, "")
		deletion.Condition = client.Equal("n", number(1))
		deleted, err := r.Delete(t.Context(), deletion)
		require.NoError(t, err)
		require.Equal(t, "c=1 n=1 p=1 v=a", show(deleted.Row))
		require.Empty(t, r.scan(&hengev1.ScanRequest{Table: table, Consistency: serial}))

		insert.Options = &hengev1.WriteOptions{Timestamp: proto.Int64(1)}
		_, err = r.Put(t.Context(), insert)
		refused(t, err, fault.InvalidRequest, "cannot have a timestamp")
		insert.Options = &hengev1.WriteOptions{DefaultTimestamp: 1}
		_, err = r.Put(t.Context(), insert)
		require.NoError(t, err, "a driver's own clock is ignored")
	}
}

func TestConcurrentIncrementsOfOneKeyEachGetTheirOwnValue(t *testing.T) {
	r := startOrdered(t, cluster.Options{Ranges: 1})
	for _, table := range []string{"t", "loose"} {
		got, want := make([]string, 200), make([]string, 200)
		var incrementing sync.WaitGroup
		for i := range got {
			want[i] = fmt.Sprintf("c=1 n=%d p=1", i+1)
			incrementing.Go(func() { got[i] = r.surely(table, key(1), fmt.Sprint(table, i)) })
		}
		incrementing.Wait()
		require.ElementsMatch(t, want, got)
	}
}

func TestARequestIDGivesOneOutcomeAcrossLostRepliesAndPowerLoss(t *testing.T) {
	r := startOrdered(t, cluster.Options{Ranges: 1})
	r.settled(1, 0, 0)
	var replies atomic.Int32
	r.Network.Intercept(func(m cluster.Message) {
		m.Deliver(func(response *clusterv1.Response, err error) {
			if m.From == "router-1" && response.GetOutcome() != nil && replies.Add(1)%2 == 1 {
				response, err = nil, cluster.ErrLost
			}
			m.Done(response, err)
		})
	})
	for _, table := range []string{"t", "loose"} {
		row, err := r.increment(table, key(1), "")
		require.NoError(t, err)
		require.Equal(t, "c=1 n=1 p=1", row, "the router's own retry applied once")
		require.Equal(t, "c=1 n=2 p=1", r.surely(table, key(1), table))
	}
	r.Network.Heal()

	late := &hengev1.DeleteRequest{Table: "t", Key: key(1), Condition: client.Equal("n", number(3)), Options: &hengev1.WriteOptions{RequestId: "late"}}
	_, err := r.Delete(t.Context(), late)
	refused(t, err, fault.ConditionFailed, "")
	cluster.LosePower(r.Nodes...)
	for _, node := range r.Nodes {
		require.NoError(t, node.Start())
	}
	r.advance(24 * time.Hour)
	r.settled(1, 0, 0)

	for _, table := range []string{"t", "loose"} {
		require.Equal(t, "c=1 n=3 p=1", r.surely(table, key(1), table+" again"))
		require.Equal(t, "c=1 n=2 p=1", r.surely(table, key(1), table))
	}
	_, err = r.Delete(t.Context(), late)
	refused(t, err, fault.ConditionFailed, "")
	_, err = r.increment("t", key(1), "late")
	refused(t, err, fault.RequestIDReused, "give each write its own")
}

func TestRequestIDsOutliveOneGenerationAndAreThenForgotten(t *testing.T) {
	const generation = 300 * time.Millisecond
	r := startOrdered(t, cluster.Options{Ranges: 1, RequestIDTime: generation})
	began := time.Now()
	first := r.surely("t", key(1), "id")
	r.eventually(func() bool { return r.surely("t", key(1), "id") != first })
	require.Greater(t, time.Since(began), generation)
}

func TestOneWrongClockExpiresNothingAndTimeNeverGoesBack(t *testing.T) {
	r := startOrdered(t, cluster.Options{Ranges: 1})
	r.settled(1, 0, 0)
	_, err := r.Put(t.Context(), &hengev1.PutRequest{Table: "t", Row: key(1), Options: &hengev1.WriteOptions{TtlSeconds: proto.Uint32(3600)}})
	require.NoError(t, err)
	for _, node := range r.Nodes {
		r.SetClock(node.Name, 5*time.Hour)
		r.awaitBeats()
		r.surely("t", key(2), node.Name)
		require.NotEmpty(t, r.get(quorum, key(1)))
		require.NotEmpty(t, r.get(one, key(1)))
		r.SetClock(node.Name, 0)
		r.awaitBeats()
	}

	// The range is idle, so only the read can log that the time has come.
	r.advance(2 * time.Hour)
	require.Equal(t, []string{"c=2 n=3 p=1"}, r.scan(&hengev1.ScanRequest{Table: "t"}))
	r.advance(-2 * time.Hour)
	cluster.LosePower(r.Nodes[0])
	r.settled(0, 1, 0)
	require.Empty(t, r.get(quorum, key(1)))
}

func TestASlowClockDoesNotShortenATTLWhileAnotherNodeIsDown(t *testing.T) {
	r := start(t, cluster.Options{Ranges: 1, Tick: quickTick})
	r.create(&hengev1.Table{Name: "brief", Mode: hengev1.Mode_MODE_ORDERED, Columns: declare("p int"), PartitionKey: []string{"p"}, Open: true, DefaultTtlSeconds: 3600})
	r.SetClock("storage-1", -5*time.Hour)
	r.Nodes[2].Stop()
	r.eventually(func() bool { return len(r.status().Nodes[0].SeesAlive) == 2 })
	r.settled(1, 0, 0)
	r.surely("brief", columns{"p": number(1)}, "id")

	require.NoError(t, r.Nodes[2].Start())
	r.awaitBeats()
	r.surely("brief", columns{"p": number(2)}, "later")
	require.Len(t, r.scan(&hengev1.ScanRequest{Table: "brief"}), 2)
}

func TestASnapshotReplacesOrderedRowsAndLeavesTunableOnes(t *testing.T) {
	r := startOrdered(t, cluster.Options{Ranges: 2, LogBytes: 1, HintBytes: noHints})
	r.settled(1, 1, 0)
	const partitions = 20
	row := func(p, c int) columns { return columns{"p": number(p), "c": number(c)} }
	for p := range partitions {
		r.surely("t", row(p, 0), fmt.Sprint("old", p))
		_, err := r.Put(t.Context(), &hengev1.PutRequest{Table: "loose", Row: row(p, 0), Consistency: all})
		require.NoError(t, err)
	}
	r.settled(1, 1, 0)

	cluster.LosePower(r.Nodes[2])
	for p := range partitions {
		r.delete(quorum, row(p, 0))
		// Enough for several chunks.
		r.put(quorum, with(row(p, 1), "v", client.Blob(make([]byte, 300<<10))))
		r.surely("t", row(p, 2), fmt.Sprint("new", p))
	}
	var snapshots atomic.Int32
	r.Network.Intercept(func(m cluster.Message) {
		if chunk := m.Request.GetSnapshot(); chunk.GetMessage() != nil && chunk.Sequence > 0 {
			snapshots.Add(1)
		}
		m.Deliver(m.Done)
	})
	require.NoError(t, r.Nodes[2].Start())
	r.eventually(func() bool { return snapshots.Load() >= 2 })
	r.settled(1, 1, 0)

	scan := func(table string, level hengev1.Consistency) []string {
		return r.scan(&hengev1.ScanRequest{Table: table, Consistency: level, Columns: []string{"p", "c", "n"}})
	}
	want := scan("t", quorum)
	require.Len(t, want, 2*partitions)
	cluster.LosePower(r.Nodes[2])
	require.NoError(t, r.Nodes[2].Start())
	r.only(2, func() {
		assert.Equal(t, want, scan("t", one))
		assert.Len(t, scan("loose", one), partitions)
	})
}

func TestALargePartitionIsDeletedInParts(t *testing.T) {
	r := startOrdered(t, cluster.Options{Ranges: 1})
	r.settled(1, 0, 0)
	var writes []*hengev1.Write
	for c := range limits.DeletedRows + 500 {
		writes = append(writes, putOf(key(c)))
	}
	for batch := range slices.Chunk(writes, limits.BatchWrites) {
		failures, err := r.Client().BatchWrite(t.Context(), &hengev1.BatchWriteRequest{Writes: batch})
		require.NoError(t, err)
		require.Empty(t, failures)
	}
	deletion := &hengev1.DeleteRequest{Table: "t", Key: columns{"p": number(1)}, Scope: hengev1.Scope_SCOPE_PARTITION}
	refused(t, r.transact("", client.DeleteItem(deletion)), fault.TransactionCancelled, "at most 10000 rows")
	require.NotEmpty(t, r.get(quorum, key(0)))
	_, err := r.Delete(t.Context(), deletion)
	require.NoError(t, err)

	// The deleted rows count as work, in both directions, and a get does not pass them at all.
	r.put(quorum, key(-1), key(len(writes)))
	first, last := []string{"c=-1 p=1"}, []string{fmt.Sprintf("c=%d p=1", len(writes))}
	require.Equal(t, [][]string{first, last}, r.pages(t, &hengev1.QueryRequest{}))
	require.Equal(t, [][]string{last, first}, r.pages(t, &hengev1.QueryRequest{Reverse: true}))
	require.Equal(t, last[0], r.get(quorum, key(len(writes))))
}

func TestARequestForAnotherEpochIsRefusedWithTheDescriptor(t *testing.T) {
	r := startOrdered(t, cluster.Options{Ranges: 1})
	r.settled(1, 0, 0)
	var refusals atomic.Int32
	r.Network.Intercept(func(m cluster.Message) {
		lead, write := m.Request.GetLead(), m.Request.GetWrite()
		if m.From != "router-1" || lead == nil && write == nil {
			m.Deliver(m.Done)
			return
		}
		if lead != nil {
			lead.Epoch = 0
		} else {
			write.Target.Epoch = 0
		}
		m.Deliver(func(response *clusterv1.Response, err error) {
			if fault.Is(err, fault.StaleCatalog) && response.GetRedirect().GetRange().GetEpoch() == 1 {
				refusals.Add(1)
			}
			m.Done(response, err)
		})
	})
	for _, table := range []string{"t", "loose"} {
		refusals.Store(0)
		_, err := r.Put(t.Context(), &hengev1.PutRequest{Table: table, Row: key(1)})
		refused(t, err, fault.StaleCatalog, "")
		require.Positive(t, refusals.Load())
	}
}

func TestADroppedKeyspacesGroupsStop(t *testing.T) {
	r := startOrdered(t, cluster.Options{})
	r.surely("t", key(1), "id")
	_, err := r.DropKeyspace(t.Context(), &hengev1.DropKeyspaceRequest{Name: "main", DropTables: true})
	require.NoError(t, err)
	r.settled(0, 0, 0)
}
