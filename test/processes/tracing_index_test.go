//go:build linux

package processes

import (
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/metadata"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
	"github.com/hengedb/henge/test/program"
)

func TestAWritesTraceShowsItsIndexAndTheLagIsExported(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode string) {
		spans, env := newCollector(t, "grpc")
		c := newCluster(t)
		c.env = env
		c.up(mode).awaitStatus("every node leads", everyNodeLeads)
		_, err := c.schema.CreateTable(c.ctx, &hengev1.CreateTableRequest{Table: &hengev1.Table{
			Name: table, PartitionKey: []string{"id"}, Columns: []*hengev1.Column{{Name: "id", Type: "text"}}, Open: true,
			Indexes: []*hengev1.Index{client.Index("by_body", client.ByAttribute("body", "text"))},
		}})
		require.NoError(t, err)
		c.fill("row", quorum)

		write, traceparent := caller("1", "01")
		_, err = c.data.Put(metadata.AppendToOutgoingContext(c.ctx, "traceparent", traceparent), putRequest(secret, quorum))
		require.NoError(t, err)
		require.Contains(t, c.henge(0, "query", table, "--index", "by_body", "body="+bodyOf(secret)), "(1 row)")
		lag := regexp.MustCompile(`(?m)^henge_storage_index_lag_seconds\{.*table="main.notes".*\} 0$`)
		program.Eventually(t, "the lag is none", func() bool {
			_, metrics := program.Get(c.host+":7401", "/metrics")
			return lag.MatchString(metrics)
		})

		c.Terminate()
		traced, parents := spans.trace(write), map[string][]string{}
		storageSpans(t, traced)
		for _, s := range traced {
			parents[s.name] = append(parents[s.name], traced[s.parent].name)
		}
		require.NotEmpty(t, parents["index.deliver"])
		require.Contains(t, parents["leader.index"], "index.deliver")
		require.NotContains(t, spans.everything(), secret)
	})
}
