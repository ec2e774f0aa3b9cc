package ring_test

import (
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/test/cluster"
)

func (r *ring) getLoose(level hengev1.Consistency) string {
	response, err := r.Get(r.t.Context(), &hengev1.GetRequest{Table: "loose", Key: key(1), Consistency: level})
	require.NoError(r.t, err)
	return show(response.Row)
}

func TestABridgedWriteSeesPlainWritesAndIsStampedAboveThem(t *testing.T) {
	r := startOrdered(t, cluster.Options{Ranges: 1, HintBytes: noHints})
	r.without(func() {
		future := &hengev1.WriteOptions{Timestamp: proto.Int64(time.Now().Add(24 * time.Hour).UnixMicro())}
		_, err := r.Put(t.Context(), &hengev1.PutRequest{Table: "loose", Row: with(key(1), "n", number(41)), Options: future})
		require.NoError(t, err)
	}, 0)
	r.settled(1, 0, 0)
	require.Equal(t, "c=1 n=42 p=1", r.surely("loose", key(1), "id"), "the leader had missed the plain write")
	require.Equal(t, "c=1 n=42 p=1", r.getLoose(all))
}

func TestABridgedWriteIsVisibleAtItsLevelBeforeItsReply(t *testing.T) {
	r := startOrdered(t, cluster.Options{Ranges: 1, HintBytes: noHints})
	r.settled(1, 0, 0)
	// This replica hears nothing from Raft, so its log cannot show it the write.
	r.Network.Intercept(func(m cluster.Message) {
		if m.To != "storage-3" || m.Request.GetRaft().GetGroup() == nil {
			m.Deliver(m.Done)
		}
	})
	put := &hengev1.PutRequest{Table: "loose", Row: key(1), Consistency: all, Condition: client.Not(client.Exists("p"))}
	_, err := r.Put(t.Context(), put)
	require.NoError(t, err)
	r.only(2, func() { require.Equal(t, "c=1 p=1", r.getLoose(one)) })

	r.Nodes[2].Stop()
	r.settled(1, 0, 0)
	put.Row = key(2)
	_, err = r.Put(t.Context(), put)
	refused(t, err, fault.NotEnoughReplicas, "ALL needs 3")
}

func TestASerialReadJudgesExpiryByTheRangesTime(t *testing.T) {
	r := startOrdered(t, cluster.Options{Ranges: 1})
	r.settled(1, 0, 0)
	_, err := r.Put(t.Context(), &hengev1.PutRequest{Table: "loose", Row: key(1), Consistency: serial, Options: &hengev1.WriteOptions{TtlSeconds: proto.Uint32(3600)}})
	require.NoError(t, err)
	r.SetClock("storage-1", 2*time.Hour)
	require.NotEmpty(t, r.getLoose(serial))
	r.advance(2 * time.Hour)
	require.Empty(t, r.getLoose(serial))
	r.advance(-2 * time.Hour)
	require.Empty(t, r.getLoose(serial))
}

// A write is committed by nodes 1 and 2, but applied only on node 1. The others then both catch up
// by snapshot, which carries no tunable rows, and go on without node 1.
func TestABridgedWriteSurvivesEveryOtherReplicaSkippingItsEntry(t *testing.T) {
	r := startOrdered(t, cluster.Options{Ranges: 1, HintBytes: noHints, LogBytes: 1})
	r.settled(1, 0, 0)
	r.Nodes[2].Stop()
	var appended, isolated atomic.Bool
	var snapshots atomic.Int32
	r.Network.Intercept(func(m cluster.Message) {
		if m.Request.GetSnapshot().GetMessage() != nil {
			snapshots.Add(1)
		}
		if m.Request.GetApply() != nil && m.From == "storage-1" {
			m.Done(nil, cluster.ErrRefused)
			return
		}
		if raft := m.Request.GetRaft(); m.To == "storage-2" && raft.GetGroup() != nil && !isolated.Load() {
			if appended.Load() {
				return
			}
			appended.Store(len(raft.Messages[len(raft.Messages)-1].Entries) > 0)
		}
		m.Deliver(m.Done)
	})
	_, err := r.increment("loose", key(1), "first")
	refused(t, err, fault.OutcomeUnknown, "")
	r.Nodes[1].Stop()
	isolated.Store(true)
	// Or it would remember what node 2 holds, and its first heartbeat would commit that there.
	r.Nodes[0].Stop()
	require.NoError(t, r.Nodes[0].Start())

	for i, node := range []*cluster.Node{r.Nodes[2], r.Nodes[1]} {
		require.NoError(t, node.Start())
		// Until the log is past what the node that is down would need.
		for c := 0; snapshots.Load() <= int32(i) || c < 20; c++ {
			r.surely("t", key(c), fmt.Sprint(i, c))
		}
	}
	r.eventually(func() bool { return r.status().Nodes[0].Leaders == 1 })
	r.surely("t", key(0), "caught up")
	r.Nodes[0].Stop()

	require.Equal(t, "c=1 n=2 p=1", r.surely("loose", key(1), "second"))
	require.Equal(t, "c=1 n=1 p=1", r.surely("loose", key(1), "first"))
}
