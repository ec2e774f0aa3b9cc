//go:build linux

package processes

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/metadata"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/value"
)

func TestAnOrderedWriteAndATransactionAreEachOneTrace(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode string) {
		spans, env := newCollector(t, "grpc")
		c := newCluster(t)
		c.env = env
		c.up(mode).createAccounts()
		ids := c.secretsUnderTwoLeaders()
		put := func(id string) *hengev1.PutRequest {
			return &hengev1.PutRequest{Table: accountsTable, Row: client.Columns{"id": client.Text(id)}, Condition: client.Not(client.Equal("id", client.Text(id)))}
		}

		write, traceparent := caller("1", "01")
		request := put(secret)
		request.Options = &hengev1.WriteOptions{RequestId: secret}
		_, err := c.data.Put(metadata.AppendToOutgoingContext(c.ctx, "traceparent", traceparent), request)
		require.NoError(t, err)

		transaction := &hengev1.TransactWriteRequest{}
		for _, id := range ids {
			transaction.Items = append(transaction.Items, client.PutItem(put(id)))
		}
		committed, traceparent := caller("2", "01")
		_, err = c.data.TransactWrite(metadata.AppendToOutgoingContext(c.ctx, "traceparent", traceparent), transaction)
		require.NoError(t, err)

		cancelled, traceparent := caller("3", "01")
		_, err = c.data.TransactWrite(metadata.AppendToOutgoingContext(c.ctx, "traceparent", traceparent), transaction)
		require.Equal(t, fault.TransactionCancelled, failure(t, err).Reason)

		// Stopping sends every span that is still queued.
		c.Terminate()
		nodes := storageSpans(t, spans.trace(write))
		require.NotEmpty(t, nodes["raft.replicate"])
		// After an election, a node that refused the write has a span too.
		require.Subset(t, nodes["leader.write"], nodes["raft.replicate"])
		require.GreaterOrEqual(t, len(storageSpans(t, spans.trace(committed))["raft.replicate"]), 2)
		require.NotEmpty(t, storageSpans(t, spans.trace(cancelled)))
		require.NotContains(t, spans.everything(), secret)
		require.NotContains(t, c.Output(), secret)
	})
}

// secretsUnderTwoLeaders returns two ids whose ranges different nodes lead, once they do.
func (a api) secretsUnderTwoLeaders() (ids []string) {
	described, err := a.schema.DescribeKeyspace(a.ctx, &hengev1.DescribeKeyspaceRequest{Name: "main"})
	require.NoError(a.t, err)
	shares := map[string]uint32{}
	for _, r := range described.GetRanges() {
		shares[r.GetNodes()[0]]++
	}
	a.awaitStatus("each range's first node leads it", func(status *hengev1.StatusResponse) bool {
		return !slices.ContainsFunc(status.GetNodes(), func(node *hengev1.NodeStatus) bool { return node.GetLeaders() != shares[node.GetName()] })
	})

	leaders := map[string]bool{}
	for n := 0; len(ids) < 2; n++ {
		id := fmt.Sprint(secret, "-", n)
		key, err := value.NewText(id)
		require.NoError(a.t, err)
		token := keys.Token([]value.Value{key})
		for _, r := range described.GetRanges() {
			if leader := r.GetNodes()[0]; r.GetFirstToken() <= token && token <= r.GetLastToken() && !leaders[leader] {
				ids, leaders[leader] = append(ids, id), true
			}
		}
	}
	return ids
}

// storageSpans returns the storage nodes in a trace, by span name. It requires the way from each span
// up to the caller to be unbroken, and to pass through the router and the gateway.
func storageSpans(t *testing.T, spans map[string]span) map[string]map[string]bool {
	t.Helper()
	nodes := map[string]map[string]bool{}
	for _, s := range spans {
		var services []string
		for id := s.id; id != callerSpan; id = spans[id].parent {
			require.Contains(t, spans, id, "a span is missing above %s", s.name)
			services = append(services, strings.TrimPrefix(spans[id].resource["service.name"], "henge-"))
		}
		if services[0] == "storage" {
			require.Equal(t, []string{"storage", "router", "gateway"}, slices.Compact(services), s.name)
			if nodes[s.name] == nil {
				nodes[s.name] = map[string]bool{}
			}
			nodes[s.name][s.resource["service.instance.id"]] = true
		}
	}
	return nodes
}
