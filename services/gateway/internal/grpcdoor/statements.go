package grpcdoor

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"net/netip"

	"google.golang.org/grpc/peer"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/services/gateway/internal/language"
)

// Execute implements StatementService.
func (d *Door) Execute(ctx context.Context, request *hengev1.ExecuteRequest) (*hengev1.ExecuteResponse, error) {
	in := d.Languages[cmp.Or(request.Language, hengev1.Language_LANGUAGE_CQL)]
	if in == nil {
		return nil, fault.New(fault.InvalidRequest, "language %d is unknown; use CQL or PARTIQL", request.Language)
	}
	if _, known := hengev1.Consistency_name[int32(request.Consistency)]; !known {
		return nil, fault.New(fault.InvalidRequest, "consistency level %d is unknown", request.Consistency)
	}
	from, _ := peer.FromContext(ctx)
	local, _ := netip.ParseAddrPort(from.LocalAddr.String()) // It is TCP's.
	ticket := &callOf(ctx).ticket
	statement := &language.Call{
		Text: request.Statement, Keyspace: cmp.Or(request.Keyspace, schema.DefaultKeyspace), Consistency: cmp.Or(request.Consistency, hengev1.Consistency_CONSISTENCY_QUORUM),
		PageSize: int(min(request.PageSize, math.MaxInt32)), PageToken: request.PageToken, Local: local, Ticket: ticket, Bill: billOf(ctx),
		Render: func(fields schema.Row) *hengev1.Row {
			var p page
			row := rowOf(fields, &p.values)
			p.size = row.SizeVT()
			ticket.Grow(p.memory())
			return row
		},
	}
	var t translation
	for i, parameter := range request.Parameters {
		if statement.Parameters = append(statement.Parameters, t.value(parameter, "")); t.err != nil {
			return nil, fmt.Errorf("parameter %d: %w", i+1, t.err)
		}
	}
	response, err := in.Execute(ctx, statement)
	if err != nil {
		return nil, err
	}
	response.Consumed = billOf(ctx).Take()
	return response, nil
}
