package ring_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/test/cluster"
)

func TestEachLevelNeedsItsReplicas(t *testing.T) {
	r := start(t, cluster.Options{})
	needs := map[hengev1.Consistency]int{one: 1, hengev1.Consistency_CONSISTENCY_TWO: 2, quorum: 2, 0: 2, hengev1.Consistency_CONSISTENCY_THREE: 3, all: 3}
	for up, says := range []string{"0 of 3", "1 of 3", "2 of 3"} {
		for level, need := range needs {
			row := key(10*up + int(level))
			r.without(func() {
				writeErr := r.tryPut(level, row)
				_, readErr := r.Get(t.Context(), &hengev1.GetRequest{Table: "t", Key: row, Consistency: level})
				for _, err := range []error{writeErr, readErr} {
					if up >= need {
						require.NoError(t, err)
					} else {
						refused(t, err, fault.NotEnoughReplicas, says+" replicas answered")
					}
				}
			}, []int{0, 1, 2}[up:]...)
			require.Equal(t, up >= need, r.get(all, row) != "", "a refused write changes nothing")
		}
	}
}

func TestHintsSurvivePowerLossAndCatchANodeUp(t *testing.T) {
	for name, tcp := range map[string]bool{"in process": false, "over TCP": true} {
		t.Run(name, func(t *testing.T) {
			r := start(t, cluster.Options{TCP: tcp})
			r.put(all, key(0))
			r.Nodes[2].Stop()
			r.eventually(func() bool {
				return r.tryPut(all, key(0)) != nil && len(r.status().Nodes[0].CannotReach)+len(r.status().Nodes[1].CannotReach) == 2
			})
			r.delete(quorum, key(0))
			for p := range 100 {
				r.put(quorum, columns{"p": number(p), "c": number(1)})
			}
			want := r.scan(&hengev1.ScanRequest{Table: "t"})

			cluster.LosePower(r.Nodes[:2]...)
			for _, node := range r.Nodes[:2] {
				require.NoError(t, node.Start())
			}
			r.eventually(func() bool { return r.hints() >= 101 })
			require.NoError(t, r.Nodes[2].Start())
			r.eventually(func() bool { return r.hints() == 0 && r.status().Nodes[2].Up })
			r.only(2, func() { require.Equal(t, want, r.scan(&hengev1.ScanRequest{Table: "t", Consistency: one})) })
		})
	}
}

func TestHintsAreBounded(t *testing.T) {
	const limit = 10 << 10
	r := start(t, cluster.Options{HintBytes: limit})
	r.Nodes[2].Stop()
	for c := range 50 {
		r.put(quorum, with(key(c), "v", client.Blob(make([]byte, 1000))))
	}
	require.Positive(t, r.hints())
	for _, node := range r.status().Nodes {
		require.LessOrEqual(t, node.HintBytes, uint64(limit))
	}
}

func TestHintsOfADroppedTableAreDiscarded(t *testing.T) {
	r := start(t, cluster.Options{})
	r.Nodes[2].Stop()
	r.put(quorum, key(1))
	_, err := r.DropTable(t.Context(), &hengev1.DropTableRequest{Table: "t"})
	require.NoError(t, err)
	require.NoError(t, r.Nodes[2].Start())
	r.eventually(func() bool { return r.hints() == 0 })
}

func TestLevelAnyNeedsOnlyAHint(t *testing.T) {
	r := start(t, cluster.Options{})
	_, err := r.CreateKeyspace(t.Context(), &hengev1.CreateKeyspaceRequest{Name: "lone", ReplicationFactor: 1, RangeCount: 1})
	require.NoError(t, err)
	r.create(&hengev1.Table{Keyspace: "lone", Name: "t", Columns: declare("p int"), PartitionKey: []string{"p"}})
	described, err := r.DescribeKeyspace(t.Context(), &hengev1.DescribeKeyspaceRequest{Name: "lone"})
	require.NoError(t, err)
	require.Equal(t, []string{"storage-1"}, described.Ranges[0].Nodes)
	put := func(level hengev1.Consistency) error {
		_, err := r.Put(t.Context(), &hengev1.PutRequest{Keyspace: "lone", Table: "t", Row: columns{"p": number(int(level))}, Consistency: level})
		return err
	}

	refused(t, put(hengev1.Consistency_CONSISTENCY_TWO), fault.NotEnoughNodes, "TWO needs 2 replicas")
	r.Nodes[0].Stop()
	refused(t, put(one), fault.NotEnoughReplicas, "0 of 1")
	require.NoError(t, put(hengev1.Consistency_CONSISTENCY_ANY))
	cluster.LosePower(r.Nodes[1:]...)
	for _, node := range r.Nodes {
		require.NoError(t, node.Start())
	}
	r.eventually(func() bool { return r.hints() == 0 })
	require.Equal(t, []string{"p=1"}, r.scan(&hengev1.ScanRequest{Keyspace: "lone", Table: "t"}))
}

func TestReadsAndWritesGoOnWithoutEtcd(t *testing.T) {
	r := start(t, cluster.Options{Gateways: 2})
	// This node never hears of the table from etcd, and neither gateway has used it.
	r.Nodes[2].Stop()
	r.create(&hengev1.Table{Name: "late", Columns: declare("p int"), PartitionKey: []string{"p"}})
	r.StopEtcd()

	r.Nodes[0].Stop()
	require.NoError(t, r.Nodes[0].Start())
	require.NoError(t, r.Nodes[2].Start())
	_, err := r.through(1).Put(t.Context(), &hengev1.PutRequest{Table: "late", Row: columns{"p": number(1)}, Consistency: all})
	require.NoError(t, err)
	require.Equal(t, []string{"p=1"}, r.scan(&hengev1.ScanRequest{Table: "late", Consistency: all}))
	require.False(t, r.status().EtcdUp)

	drop := func() error {
		_, err := r.DropTable(t.Context(), &hengev1.DropTableRequest{Table: "late"})
		return err
	}
	refused(t, drop(), fault.CatalogUnavailable, "etcd is not answering")
	r.StartEtcd()
	r.eventually(func() bool { return drop() == nil })
}

func TestAGatewayGoesAroundADeadRouter(t *testing.T) {
	r := start(t, cluster.Options{Routers: 2, TCP: true})
	for i := range r.Routers {
		r.AddRouter()
		r.eventually(func() bool {
			r.Network.Cut("gateway-1", "router-1")
			r.Network.Cut("gateway-1", "router-2")
			defer r.Network.Heal()
			return r.Gateways[0].Ready()
		})
		require.NoError(t, r.Routers[i].Stop(t.Context()))
		for c := range 10 {
			r.put(all, key(c))
		}
	}
}

func TestGossipTracksWhoIsAlive(t *testing.T) {
	r := start(t, cluster.Options{})
	sees := func(count int) func() bool {
		return func() bool { return len(r.status().Nodes[0].SeesAlive) == count }
	}
	r.eventually(sees(3))
	r.Nodes[2].Stop()
	r.eventually(sees(2))
	require.False(t, r.status().Nodes[2].Up)
	require.NoError(t, r.Nodes[2].Start())
	r.eventually(sees(3))
}
