// Package system is the tables in which drivers and cqlsh find the nodes and the schema. Nothing stores their rows.
package system

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/services/gateway/internal/access"
	"github.com/hengedb/henge/services/gateway/internal/core"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/peers"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/refusal"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/statement"
)

const (
	nodeKeyspace   = "system"
	schemaKeyspace = "system_schema"
	// VirtualKeyspace is described by its own tables, and not by system_schema.
	VirtualKeyspace = "system_virtual_schema"
)

// Tables is safe for concurrent use.
type Tables struct {
	peers  *peers.Peers
	byName map[core.TableName]*statement.Virtual
	own    core.Schema
	last   atomic.Pointer[versioned]
}

// New returns the system tables, and lists some more among them.
func New(gateways *peers.Peers, more ...*statement.Virtual) *Tables {
	t := &Tables{peers: gateways, byName: map[core.TableName]*statement.Virtual{}}
	t.last.Store(&versioned{})
	all := slices.Concat(t.nodeTables(), t.progressTables(), t.schemaTables(), t.virtualSchemaTables(), estimateTables(), more)
	slices.SortFunc(all, func(a, b *statement.Virtual) int {
		return cmp.Compare(a.Definition.FullName(), b.Definition.FullName())
	})
	for _, virtual := range all {
		d := virtual.Definition.Definition
		t.byName[core.TableName{Keyspace: d.Keyspace, Table: d.Name}] = virtual
		keyspace := t.own.Keyspace(d.Keyspace)
		if keyspace == nil {
			keyspace = &core.Keyspace{Keyspace: &clusterv1.Keyspace{Name: d.Keyspace}}
			t.own.Keyspaces = append(t.own.Keyspaces, keyspace)
		}
		keyspace.Tables = append(keyspace.Tables, virtual.Definition)
	}
	return t
}

// Find returns nil for any other table.
func (t *Tables) Find(name core.TableName) *statement.Virtual { return t.byName[name] }

// Has reports whether a keyspace is one of these tables'.
func (t *Tables) Has(keyspace string) bool { return t.own.Keyspace(keyspace) != nil }

// Schema is what the caller may see of the latest, with these tables in it.
func (t *Tables) Schema(ctx context.Context, c *core.Core) (*core.Schema, error) {
	stored, err := c.Schema(ctx)
	if err != nil {
		return nil, err
	}
	all := &core.Schema{ClusterID: stored.ClusterID, Revision: stored.Revision, Keyspaces: slices.Clone(t.own.Keyspaces)}
	for _, keyspace := range stored.Keyspaces {
		if !t.Has(keyspace.Name) {
			all.Keyspaces = append(all.Keyspaces, keyspace)
		}
	}
	slices.SortFunc(all.Keyspaces, func(a, b *core.Keyspace) int { return cmp.Compare(a.Name, b.Name) })
	return all, nil
}

// Keyspace returns one that the caller may see. One who may not does not learn whether it exists.
func (t *Tables) Keyspace(ctx context.Context, call *statement.Call, name string) (*core.Keyspace, error) {
	if !t.Has(name) {
		if err := call.Caller.NeedToSee(access.Scope{Keyspace: name}); err != nil {
			return nil, err
		}
	}
	all, err := t.Schema(ctx, call.Core)
	if err != nil {
		return nil, err
	}
	if found := all.Keyspace(name); found != nil {
		return found, nil
	}
	return nil, refusal.Invalid("Keyspace '%.80s' does not exist", name)
}

// source is statement.Virtual.Rows.
type source = func(ctx context.Context, call *statement.Call, key schema.Row) ([]schema.Row, error)

// keyspaceRows makes those of one keyspace. It may leave out those that lack the values of key.
type keyspaceRows func(keyspace *core.Keyspace, key schema.Row) []schema.Row

// byKeyspace is the source of a table whose partitions are the keyspaces that system_schema describes.
func (t *Tables) byKeyspace(rowsOf keyspaceRows) source {
	return func(ctx context.Context, call *statement.Call, key schema.Row) (rows []schema.Row, err error) {
		all, err := t.Schema(ctx, call.Core)
		if err != nil {
			return nil, err
		}
		for _, keyspace := range all.Keyspaces {
			if keyspace.Name != VirtualKeyspace && admits(key, "keyspace_name", keyspace.Name) {
				rows = append(rows, rowsOf(keyspace, key)...)
			}
		}
		return rows, nil
	}
}

// admits reports whether a key has that text in a column, or lacks the column.
func admits(key schema.Row, column, text string) bool {
	wanted := key.Get(column)
	return wanted == nil || string(wanted.Bytes()) == text
}
