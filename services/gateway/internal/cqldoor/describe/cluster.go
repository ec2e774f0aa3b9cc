package describe

import (
	"strconv"

	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/cqltype"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/statement"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/system"
)

// cluster also gives the gateway of each token, if the connection is in a keyspace that has ranges.
func (d *describe) cluster(call *statement.Call) *statement.Result {
	result := &statement.Result{Columns: textColumns("cluster", "partitioner", "snitch", "range_ownership")}
	row := []value.Value{cqltype.NewText(system.ClusterName), cqltype.NewText(system.Partitioner), cqltype.NewText("SimpleSnitch")}
	if d.current == "" || d.tables.Has(d.current) {
		result.Columns = result.Columns[:len(row)]
		result.AddRow(row...)
		return result
	}
	var owners []value.Value
	for _, gateway := range d.tables.Gateways(call) {
		for _, token := range system.Tokens(gateway.HostID) {
			owners = append(owners, cqltype.NewText(strconv.FormatInt(token, 10)), value.NewList(cqltype.NewText(gateway.Address.String())))
		}
	}
	ownership, _ := cqltype.Collect(value.Map, owners) // Its keys are all text.
	result.Columns[len(row)].Type = cqltype.Of(value.Map, cqltype.Text, cqltype.Of(value.List, cqltype.Text))
	result.AddRow(append(row, ownership)...)
	return result
}
