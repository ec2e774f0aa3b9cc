package ring_test

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/test/cluster"
)

const (
	localOne    = hengev1.Consistency_CONSISTENCY_LOCAL_ONE
	localQuorum = hengev1.Consistency_CONSISTENCY_LOCAL_QUORUM
	eachQuorum  = hengev1.Consistency_CONSISTENCY_EACH_QUORUM

	crossingBytes = "henge.cross_datacenter.bytes"
)

// twoDatacenters returns a ring as the gateway of each serves it. It also has an ordered table "o".
func twoDatacenters(t *testing.T) (east, west *ring) {
	east = start(t, cluster.Options{Datacenters: 2, Nodes: 6, Routers: 2, Gateways: 2, Ranges: 2, Tick: 20 * time.Millisecond, Log: io.Discard})
	east.create(&hengev1.Table{Name: "o", Mode: hengev1.Mode_MODE_ORDERED, Open: true, Columns: declare("p int", "c int"), PartitionKey: []string{"p", "c"}})
	return east, east.through(1)
}

func (r *ring) cutDatacenters() {
	sides := map[string][]string{}
	for i, node := range r.Nodes {
		sides[node.Datacenter] = append(sides[node.Datacenter], node.Name)
		if i < len(r.Routers) {
			sides[r.Datacenter(i)] = append(sides[r.Datacenter(i)], cluster.RouterName(i), cluster.GatewayName(i))
		}
	}
	for _, a := range sides["datacenter1"] {
		for _, b := range sides["datacenter2"] {
			r.Network.Cut(a, b)
			r.Network.Cut(b, a)
		}
	}
}

func (r *ring) putOrdered(patience time.Duration, row columns) error {
	ctx, cancel := context.WithTimeout(r.t.Context(), patience)
	defer cancel()
	_, err := r.Put(ctx, &hengev1.PutRequest{Table: "o", Row: row})
	return err
}

func (r *ring) getOrdered(level hengev1.Consistency, patience time.Duration) (string, error) {
	ctx, cancel := context.WithTimeout(r.t.Context(), patience)
	defer cancel()
	response, err := r.Get(ctx, &hengev1.GetRequest{Table: "o", Key: key(1), Consistency: level})
	return response.GetRow().GetColumns()["v"].GetText(), err
}

func TestDatacentersThatAreCutApartWriteLocallyAndConverge(t *testing.T) {
	east, west := twoDatacenters(t)
	east.put(eachQuorum, with(key(1), "v", text("both")), key(2))
	require.Equal(t, `c=1 p=1 v=both`, west.get(localQuorum, key(1)))

	east.cutDatacenters()
	east.put(localQuorum, with(key(1), "v", text("east")), key(3))
	west.put(localQuorum, key(4))
	west.delete(localQuorum, key(2))
	require.Equal(t, `c=1 p=1 v=east`, east.get(localQuorum, key(1)))
	require.Equal(t, `c=1 p=1 v=both`, west.get(localQuorum, key(1)))
	require.Empty(t, west.get(localQuorum, key(2)))
	refused(t, east.tryPut(eachQuorum, key(5)), fault.NotEnoughReplicas, "0 of 3 replicas answered, and EACH_QUORUM needs 2")
	refused(t, west.tryPut(quorum, key(5)), fault.NotEnoughReplicas, "3 of 6 replicas answered, and QUORUM needs 4")

	east.Network.Heal()
	east.eventually(func() bool { return east.hints() == 0 })
	for i, node := range east.Nodes {
		side := []*ring{east, west}[i%2]
		for _, other := range east.Nodes {
			if other != node {
				east.Network.Cut(cluster.RouterName(i%2), other.Name)
			}
		}
		// A relay answers its hint without waiting long for the others.
		east.eventually(func() bool {
			rows, _ := side.tryScan(&hengev1.ScanRequest{Table: "t", Consistency: localOne})
			return fmt.Sprint(rows) == "[c=1 p=1 v=east c=3 p=1 c=4 p=1]"
		})
		east.Network.Heal()
	}
}

func TestAnOrderedTableStaysLinearizableWhenDatacentersAreCutApart(t *testing.T) {
	east, west := twoDatacenters(t)
	_, err := east.AlterKeyspace(t.Context(), &hengev1.AlterKeyspaceRequest{Name: "main", Replication: map[string]uint32{"datacenter2": 2}})
	require.NoError(t, err)
	east.eventually(func() bool {
		for _, r := range east.status().Ranges {
			if len(r.Range.Nodes) != 5 || r.Range.Leaving != "" {
				return false
			}
		}
		return true
	})
	require.NoError(t, west.putOrdered(cluster.Patience, with(key(1), "v", text("before"))))
	west.eventually(func() bool {
		v, _ := west.getOrdered(localOne, cluster.Patience)
		return v == "before"
	})

	east.cutDatacenters()
	east.eventually(func() bool { return east.putOrdered(time.Second, with(key(1), "v", text("during"))) == nil })
	for _, level := range []hengev1.Consistency{quorum, localQuorum} {
		_, err = west.getOrdered(level, 300*time.Millisecond)
		require.Error(t, err, "the smaller side answers no linearizable read")
	}
	require.Error(t, west.putOrdered(300*time.Millisecond, key(2)))
	v, err := west.getOrdered(localOne, cluster.Patience)
	require.NoError(t, err, "it does answer eventual ones")
	require.Contains(t, []string{"", "before"}, v)

	east.Network.Heal()
	west.eventually(func() bool {
		v, err = west.getOrdered(quorum, time.Second)
		return err == nil
	})
	require.Equal(t, "during", v)
}

func TestAWriteCrossesToAnotherDatacenterOnceAndCompressed(t *testing.T) {
	east, _ := twoDatacenters(t)
	const writes, rowBytes = 20, 100_000
	noise := make([]byte, rowBytes)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)

	var large atomic.Int64
	east.Network.Intercept(func(m cluster.Message) {
		if strings.HasPrefix(m.From, "storage") && len(m.Request.GetPacked()) >= rowBytes {
			large.Add(int64(len(m.Request.GetPacked()) / rowBytes))
		}
		m.Deliver(m.Done)
	})
	before := east.Count("storage", crossingBytes)
	for i := range writes {
		east.put(all, with(key(i), "v", client.Blob(noise)))
	}
	require.EqualValues(t, writes, large.Swap(0))
	require.Greater(t, east.Count("storage", crossingBytes)-before, int64(writes*rowBytes))

	// Raft sends an entry again if it suspects that it was lost.
	require.NoError(t, east.putOrdered(cluster.Patience, key(1)))
	east.eventually(func() bool {
		return !slices.ContainsFunc(east.status().Nodes, func(n *hengev1.NodeStatus) bool { return n.ActiveReplicas > 0 })
	})
	for range writes {
		require.NoError(t, east.putOrdered(cluster.Patience, with(key(1), "v", client.Blob(noise))))
	}
	east.eventually(func() bool { return large.Load() >= writes })
	require.Less(t, large.Swap(0), int64(2*writes), "three replicas are there")

	east.put(all, with(key(1), "v", text(strings.Repeat("henge ", rowBytes/3))))
	require.Zero(t, large.Load())
}
