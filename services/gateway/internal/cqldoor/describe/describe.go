// Package describe answers DESCRIBE, with statements that make the schema again.
package describe

import (
	"bytes"
	"context"
	"encoding/binary"
	"slices"

	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/cqltype"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/refusal"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/statement"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/syntax"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/system"
)

// pageBytes ends a page early, however many rows it may have.
const pageBytes = 4 << 20

type describe struct {
	syntax.Describe
	// current is the connection's keyspace. It may be empty.
	current string
	tables  *system.Tables
}

// New returns a DESCRIBE.
func New(parsed *syntax.Describe, scope statement.Scope, tables *system.Tables) statement.Statement {
	return &describe{Describe: *parsed, current: scope.Keyspace, tables: tables}
}

// Prepare gives no columns, as in Cassandra.
func (*describe) Prepare(context.Context, *statement.Call) (*statement.Signature, error) {
	return &statement.Signature{}, nil
}

func (d *describe) Execute(ctx context.Context, call *statement.Call) (*statement.Result, error) {
	if len(call.Values) > 0 {
		return nil, refusal.Invalid("Invalid amount of bind variables")
	}
	if d.Subject == syntax.OfCluster {
		return d.cluster(call), nil
	}
	all, err := d.tables.Schema(ctx, call.Core)
	if err != nil {
		return nil, err
	}
	// A paging state is the schema's version, and how many rows have been sent.
	version, sent := system.Version(all), 0
	if len(call.PagingState) > 0 {
		if len(call.PagingState) != len(version)+4 {
			return nil, refusal.New(refusal.Protocol, "Invalid value for the paging state")
		}
		count, same := bytes.CutPrefix(call.PagingState, version[:])
		if !same {
			return nil, refusal.Invalid("The schema has changed since the previous page of the DESCRIBE statement result.")
		}
		sent = int(binary.BigEndian.Uint32(count))
	}
	elements, err := d.find(all)
	if err != nil {
		return nil, err
	}

	result := &statement.Result{Columns: textColumns("keyspace_name", "type", "name", "create_statement")}
	if d.listsNames() {
		result.Columns = result.Columns[:3]
	}
	for ; sent < len(elements); sent++ {
		if call.PageSize > 0 && (result.Count == call.PageSize || len(result.Rows) >= pageBytes) {
			result.PagingState = binary.BigEndian.AppendUint32(slices.Clone(version[:]), uint32(sent))
			break
		}
		e := elements[sent]
		row := []value.Value{cqltype.NewText(syntax.QuoteName(e.keyspace)), cqltype.NewText(e.kind), cqltype.NewText(syntax.QuoteName(e.name))}
		if !d.listsNames() {
			row = append(row, cqltype.NewText(e.statement()))
		}
		result.AddRow(row...)
	}
	return result, nil
}

func (d *describe) listsNames() bool { return d.Subject >= syntax.OfKeyspaces }

func textColumns(names ...string) (columns []statement.Column) {
	for _, name := range names {
		columns = append(columns, statement.Column{Keyspace: "system", Table: "describe", Name: name, Type: cqltype.Text})
	}
	return columns
}
