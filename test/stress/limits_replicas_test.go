//go:build linux

package stress

import (
	"fmt"
	"math"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/test/program"
)

// replicaLimits needs a ring of its own, with a node to spare. That shares one process, and so one cap.
func replicaLimits(p *prober) []limit {
	const most = 32
	ctx, host := p.b.Context(), program.ClaimHost(p.b)
	program.StartOther(p.b, "prlimit", p.b.TempDir(), nil,
		fmt.Sprint("--data=", memoryCap), program.Henge(p.b), "up", "--nodes", fmt.Sprint(most+1), "--host", host, "--dir", "data").AwaitReady(host + ":7401")
	c := p.dial(host + grpcPort)

	return []limit{exactly("a keyspace's replicas", most, math.MaxUint32, func(n int) error {
		keyspace := p.freshName()
		if _, err := c.Schema().CreateKeyspace(ctx, &hengev1.CreateKeyspaceRequest{Name: keyspace, ReplicationFactor: uint32(n), RangeCount: 2}); err != nil {
			return err
		}
		for name, mode := range modes {
			table := definition(name, mode)
			table.Keyspace = keyspace
			require.NoError(p.b, errorOf(c.Schema().CreateTable(ctx, &hengev1.CreateTableRequest{Table: table})))
			const all = hengev1.Consistency_CONSISTENCY_ALL
			require.NoError(p.b, errorOf(c.Put(ctx, &hengev1.PutRequest{Keyspace: keyspace, Table: name, Row: key(0, 0), Consistency: all})))
			found, err := c.Get(ctx, &hengev1.GetRequest{Keyspace: keyspace, Table: name, Key: key(0, 0), Consistency: all})
			require.NoError(p.b, err)
			require.NotNil(p.b, found)
		}
		return nil
	})}
}
