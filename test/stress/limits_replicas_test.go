//go:build linux

package stress

import (
	"fmt"
	"math"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/hengev1"
)

const mostReplicas = 32

// wideRing has a node to spare. Its nodes share one process, and so one cap.
var wideRing = []string{"--nodes", fmt.Sprint(mostReplicas + 1)}

func replicaLimits(p *prober) []limit {
	ctx := p.b.Context()
	return []limit{exactly("a keyspace's replicas", mostReplicas, math.MaxUint32, func(n int) error {
		keyspace := p.freshName()
		if _, err := p.Schema().CreateKeyspace(ctx, &hengev1.CreateKeyspaceRequest{Name: keyspace, ReplicationFactor: uint32(n), RangeCount: 2}); err != nil {
			return err
		}
		for name, mode := range modes {
			table := definition(name, mode)
			table.Keyspace = keyspace
			require.NoError(p.b, errorOf(p.Schema().CreateTable(ctx, &hengev1.CreateTableRequest{Table: table})))
			const all = hengev1.Consistency_CONSISTENCY_ALL
			require.NoError(p.b, errorOf(p.Put(ctx, &hengev1.PutRequest{Keyspace: keyspace, Table: name, Row: key(0, 0), Consistency: all})))
			found, err := p.Get(ctx, &hengev1.GetRequest{Keyspace: keyspace, Table: name, Key: key(0, 0), Consistency: all})
			require.NoError(p.b, err)
			require.NotNil(p.b, found)
		}
		return nil
	})}
}
