package cqldoor

import (
	"context"
	"encoding/binary"
	"fmt"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/cqltype"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/statement"
	"github.com/hengedb/henge/services/gateway/internal/language"
)

const (
	// pageWeight leaves room in a response for one more row, and for values that are longer as text.
	pageWeight = 512 << 10
	// resultWeight bounds a result that cannot be cut into pages.
	resultWeight = 16 << 20
)

// weightOf is about a result's size once every row names its columns.
func weightOf(r *statement.Result) int {
	names := 0
	for _, column := range r.Columns {
		names += len(column.Name)
	}
	return len(r.Rows) + r.Count*names
}

// addRows gives a response the result's columns and rows.
func addRows(ctx context.Context, response *hengev1.ExecuteResponse, call *language.Call, result *statement.Result) error {
	weight := weightOf(result)
	if weight > resultWeight {
		return fault.New(fault.LimitExceeded, "the result passes %d bytes; select less", resultWeight)
	}
	response.Columns = columnsOf(result.Columns)
	return call.Ticket.Render(ctx, weight, func() (int, error) {
		rest := result.Rows
		for range result.Count {
			row := make(schema.Row, 0, len(result.Columns))
			for i, column := range result.Columns {
				size := int32(binary.BigEndian.Uint32(rest))
				if rest = rest[4:]; size < 0 {
					continue
				}
				v, err := cqltype.Decode(column.Type, rest[:size])
				if err != nil {
					return 0, err
				}
				row, rest = append(row, schema.Field{Name: response.Columns[i].Name, Value: v}), rest[size:]
			}
			response.Rows = append(response.Rows, call.Render(row))
		}
		return len(result.Rows), nil
	})
}

// columnsOf renames those that repeat a name, since a row is a map.
func columnsOf(columns []statement.Column) []*hengev1.ResultColumn {
	taken, repeats := make(map[string]bool, len(columns)), map[string]int{}
	for _, column := range columns {
		taken[column.Name] = true
	}
	named := make([]*hengev1.ResultColumn, len(columns))
	for i, column := range columns {
		name := column.Name
		for repeats[column.Name]++; repeats[column.Name] > 1; repeats[column.Name]++ {
			if name = fmt.Sprint(column.Name, "_", repeats[column.Name]); !taken[name] {
				break
			}
		}
		taken[name], named[i] = true, &hengev1.ResultColumn{Name: name, Type: cqltype.Name(column.Type)}
	}
	return named
}
