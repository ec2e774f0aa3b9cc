package system

import (
	"context"
	"math"
	"slices"
	"strconv"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/services/gateway/internal/access"
	"github.com/hengedb/henge/services/gateway/internal/core"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/cqltype"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/statement"
)

const estimateColumns = "range_start text; range_end text; mean_partition_size bigint; partitions_count bigint"

// estimateTables have one range for each table: the whole ring. Readers scale by the share of the ring that they are told of.
func estimateTables() []*statement.Virtual {
	return []*statement.Virtual{
		Define(nodeKeyspace, "size_estimates", 4, "keyspace_name text; table_name text;"+estimateColumns, estimates(nil)),
		Define(nodeKeyspace, "table_estimates", 5, "keyspace_name text; table_name text; range_type text;"+estimateColumns,
			estimates(text("primary"), text("local_primary"))),
	}
}

// estimates measures the tables when it is asked, and gives each a row for each range type.
func estimates(rangeTypes ...value.Value) source {
	start, end := text(strconv.FormatInt(math.MinInt64, 10)), text(strconv.FormatInt(math.MaxInt64, 10))
	return func(ctx context.Context, call *statement.Call, key schema.Row) (rows []schema.Row, err error) {
		latest, err := call.Core.Schema(ctx)
		if err != nil {
			return nil, err
		}
		for _, keyspace := range latest.Keyspaces {
			if !admits(key, "keyspace_name", keyspace.Name) {
				continue
			}
			tables := slices.DeleteFunc(readable(keyspace, key), func(t *schema.Table) bool { return !call.Caller.Measures(access.ScopeOf(t)) })
			sizes, err := measure(ctx, call.Core, tables)
			if err != nil {
				return nil, err
			}
			for i, size := range sizes {
				for _, rangeType := range rangeTypes {
					rows = append(rows, cells{
						"keyspace_name": text(keyspace.Name), "table_name": text(tables[i].Definition.Name),
						"range_type": rangeType, "range_start": start, "range_end": end,
						"partitions_count":    cqltype.Integer(value.Bigint, int64(size.Partitions)),
						"mean_partition_size": cqltype.Integer(value.Bigint, int64(size.Bytes/max(size.Partitions, 1))),
					}.row())
				}
			}
		}
		return rows, nil
	}
}

// measure takes tables of one keyspace.
func measure(ctx context.Context, c *core.Core, tables []*schema.Table) ([]*clusterv1.Size, error) {
	if len(tables) == 0 {
		return nil, nil
	}
	request := &clusterv1.Measure{FirstToken: math.MinInt64, LastToken: math.MaxInt64}
	for _, table := range tables {
		request.Tables = append(request.Tables, table.Id)
	}
	response, err := c.Describe(ctx, &clusterv1.Request{Kind: &clusterv1.Request_Measure{Measure: request}})
	return response.GetSizes(), err
}
