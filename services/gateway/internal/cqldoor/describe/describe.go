// Package describe answers DESCRIBE, with statements that make the schema again.
package describe

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"fmt"

	"github.com/cespare/xxhash/v2"

	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/services/gateway/internal/access"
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
	elements, err := d.find(all)
	if err != nil {
		return nil, d.notFound(call.Caller, err)
	}
	digest := digestOf(elements)
	sent, err := sentBefore(call.PagingState, digest)
	if err != nil {
		return nil, err
	}

	result := &statement.Result{Columns: textColumns("keyspace_name", "type", "name", "create_statement")}
	if d.listsNames() {
		result.Columns = result.Columns[:3]
	}
	for ; sent < len(elements); sent++ {
		if call.PageSize > 0 && (result.Count == call.PageSize || call.Full(result, pageBytes)) {
			result.PagingState = binary.BigEndian.AppendUint32(digest, uint32(sent))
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

// notFound tells a caller from whom things are hidden that a grant may be what is missing.
func (d *describe) notFound(caller access.Caller, err error) error {
	named := access.Scope{Keyspace: cmp.Or(d.Name.Keyspace, d.current), Table: d.Name.Name}
	if named.Keyspace == "" && d.Subject == syntax.OfName {
		named = access.Scope{Keyspace: d.Name.Name}
	}
	if named.Keyspace == "" || d.tables.Has(named.Keyspace) || caller.SeesAll(named) {
		return err
	}
	return caller.DenySight(named)
}

// digestOf covers only names, so that a change to anything else does not end a paged answer.
func digestOf(elements []element) []byte {
	digest := xxhash.New()
	for _, e := range elements {
		fmt.Fprintf(digest, "%q %s %q", e.keyspace, e.kind, e.name)
	}
	return digest.Sum(nil)
}

// sentBefore reads a paging state, which is a digest and then a count of rows.
func sentBefore(state, digest []byte) (int, error) {
	switch {
	case len(state) == 0:
		return 0, nil
	case len(state) != len(digest)+4:
		return 0, refusal.New(refusal.Protocol, "Invalid value for the paging state")
	case !bytes.HasPrefix(state, digest):
		return 0, refusal.Invalid("The schema has changed since the previous page of the DESCRIBE statement result.")
	default:
		return int(binary.BigEndian.Uint32(state[len(digest):])), nil
	}
}

func (d *describe) listsNames() bool { return d.Subject >= syntax.OfKeyspaces }

func textColumns(names ...string) (columns []statement.Column) {
	for _, name := range names {
		columns = append(columns, statement.Column{Keyspace: "system", Table: "describe", Name: name, Type: cqltype.Text})
	}
	return columns
}
