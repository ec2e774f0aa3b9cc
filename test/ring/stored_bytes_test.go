package ring_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/test/cluster"
)

func TestStoredBytesCountOneCopyWhereverItIs(t *testing.T) {
	for name, nodes := range map[string]int{"on every node": 3, "spread": 4} {
		t.Run(name, func(t *testing.T) {
			r := startOrdered(t, cluster.Options{Nodes: nodes, Ranges: 4})
			// What is in memory is judged by a sample of 256 rows, which a quarter allows four standard errors.
			about := func(rows int) {
				t.Helper()
				response, err := r.metered().StoredBytes(t.Context(), &hengev1.StoredBytesRequest{})
				require.NoError(t, err)
				require.Len(t, response.Tables, 2)
				for i, table := range response.Tables {
					require.Equal(t, []string{"loose", "t"}[i], table.Table)
					require.InDelta(t, rows*4060, table.Bytes, float64(rows*4060)/4, table.Table)
				}
			}
			about(0)
			r.preload(quorum, 0, 1, 4000)
			about(1)
			// This is more than is read of it, and is still in memory.
			r.preload(all, 0, 1200, 4000)
			about(1200)
			for _, node := range r.Nodes {
				node.Stop()
				require.NoError(t, node.Start())
			}
			about(1200)
			cluster.Kill(r.Nodes[:2]...)
			about(1200)

			_, err := r.metered().StoredBytes(t.Context(), &hengev1.StoredBytesRequest{Table: "none"})
			refused(t, err, fault.TableNotFound, `"none"`)
			cluster.Kill(r.Nodes[2:]...)
			_, err = r.metered().StoredBytes(t.Context(), &hengev1.StoredBytesRequest{Table: "t"})
			refused(t, err, fault.NotEnoughReplicas, "size of its tables is unknown")
		})
	}
}
