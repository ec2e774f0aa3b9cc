//go:build linux

package stress

import (
	"context"
	"net"
	"syscall"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/test/program"
)

func callerLimits(p *prober) []limit {
	p.create(definition("ordered", ordered))
	var files syscall.Rlimit
	require.NoError(p.b, syscall.Getrlimit(syscall.RLIMIT_NOFILE, &files))
	most := int(min(16_384, files.Cur/4*3))
	// The prober's own clients have at most these.
	const own = 2
	released := func() {
		program.Eventually(p.b, "the callers have gone", func() bool { return p.metrics(gateway).Sum("henge_gateway_connections") <= own })
	}
	get := &hengev1.PipelineRequest{Calls: []*hengev1.Call{{Request: &hengev1.Call_Get{Get: &hengev1.GetRequest{Table: "ordered", Key: key(0, 0)}}}}}

	return []limit{
		{"connections", most - own, []int{most + 1, most * 5 / 4}, func(n int) (err error) {
			defer released()
			var conn net.Conn
			for range n {
				conn, err = net.Dial("tcp", p.host+dynamoDBPort)
				require.NoError(p.b, err)
				defer conn.Close()
			}
			return postItem(conn, "ListTables", "{}")
		}, "EOF|reset|broken pipe"},
		about("streams", 20_000, 100_000, func(n int) error {
			const perConnection = 250
			defer released()
			ctx, hangUp := context.WithCancel(p.b.Context())
			defer hangUp()
			for range n / perConnection {
				conn, err := dialGRPC(p.host + grpcPort)
				require.NoError(p.b, err)
				defer conn.Close()
				for range perConnection {
					stream, err := hengev1.NewDataServiceClient(conn).Pipeline(ctx)
					require.NoError(p.b, err)
					_ = stream.Send(get) // Receiving says why it failed.
					if err := errorOf(stream.Recv()); err != nil {
						return err
					}
				}
			}
			return nil
		}).saying("OVERLOADED"),
	}
}
