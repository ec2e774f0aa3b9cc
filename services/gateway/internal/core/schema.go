package core

import (
	"cmp"
	"context"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/services/gateway/internal/access"
)

// Schema is all keyspaces and tables, as of one revision of the catalog. It is immutable.
type Schema struct {
	ClusterID string
	Revision  uint64
	// Keyspaces are in the order of their names.
	Keyspaces []*Keyspace
}

// Keyspace has no ranges.
type Keyspace struct {
	*clusterv1.Keyspace
	UserTypes schema.UserTypes
	// Tables are in the order of their names.
	Tables []*schema.Table
}

// Keyspace returns the one of that name, or nil.
func (s *Schema) Keyspace(name string) *Keyspace {
	if i := slices.IndexFunc(s.Keyspaces, func(k *Keyspace) bool { return k.Name == name }); i >= 0 {
		return s.Keyspaces[i]
	}
	return nil
}

// Table returns the one of that name, or nil. The keyspace may be nil.
func (k *Keyspace) Table(name string) *schema.Table {
	if k == nil {
		return nil
	}
	if i, found := slices.BinarySearchFunc(k.Tables, name, func(t *schema.Table, name string) int { return cmp.Compare(t.Definition.Name, name) }); found {
		return k.Tables[i]
	}
	return nil
}

func (k *Keyspace) hasView(name string) bool {
	return k != nil && slices.ContainsFunc(k.Tables, func(t *schema.Table) bool {
		return slices.ContainsFunc(t.Indexes, func(ix *schema.Index) bool { return ix.View() && ix.Name() == name })
	})
}

// ids returns those of some tables, and of their indexes.
func (s *Schema) ids(of func(*schema.Table) bool) map[uint64]bool {
	ids := map[uint64]bool{}
	for _, k := range s.Keyspaces {
		for _, t := range k.Tables {
			ids[t.Id] = of(t)
			for _, ix := range t.Indexes {
				ids[ix.Id] = ids[t.Id]
			}
		}
	}
	return ids
}

// For returns what a caller may see of it, under the same revision. That is the schema itself, if they see all.
func (s *Schema) For(caller access.Caller) *Schema {
	if caller.SeesAll(access.Scope{}) {
		return s
	}
	seen := &Schema{ClusterID: s.ClusterID, Revision: s.Revision}
	for _, k := range s.Keyspaces {
		if caller.Sees(access.Scope{Keyspace: k.Name}) {
			tables := slices.DeleteFunc(slices.Clone(k.Tables), func(t *schema.Table) bool { return !caller.Sees(access.ScopeOf(t)) })
			seen.Keyspaces = append(seen.Keyspaces, &Keyspace{k.Keyspace, k.UserTypes, tables})
		}
	}
	return seen
}

// Schema returns what the caller may see of one that has every change made before the call, while etcd is up.
// It asks a router each time.
func (c *Core) Schema(ctx context.Context) (*Schema, error) {
	caller, err := c.Users.Caller(ctx)
	if err != nil {
		return &Schema{}, err
	}
	latest, err := c.latestSchema(ctx)
	return cmp.Or(latest, &Schema{}).For(caller), err
}

func (c *Core) latestSchema(ctx context.Context) (*Schema, error) {
	known := cmp.Or(c.schema.Load(), &Schema{})
	response, err := c.ask(ctx, &clusterv1.Request{Kind: &clusterv1.Request_DescribeSchema{DescribeSchema: &clusterv1.DescribeSchema{KnownRevision: known.Revision}}})
	if err != nil || response.GetSchema() == nil {
		return known, err
	}
	latest, err := known.next(response.Schema)
	if err == nil {
		c.schema.Store(latest)
	}
	return latest, err
}

// next compiles only the tables that have changed.
func (s *Schema) next(catalog *clusterv1.Catalog) (_ *Schema, err error) {
	next, byID := &Schema{ClusterID: catalog.Cluster.Id, Revision: catalog.Cluster.Revision}, map[uint64]*Keyspace{}
	for _, stored := range catalog.Keyspaces {
		keyspace := &Keyspace{Keyspace: proto.CloneOf(stored)}
		if keyspace.UserTypes, err = schema.ParseUserTypes(keyspace.Types); err != nil {
			return nil, err
		}
		next.Keyspaces, byID[stored.Id] = append(next.Keyspaces, keyspace), keyspace
	}
	for _, stored := range catalog.Tables {
		t := s.Keyspace(stored.Definition.Keyspace).Table(stored.Definition.Name)
		if t == nil || t.Version != stored.Version {
			// A copy does not keep the whole answer alive.
			if t, err = schema.Compile(proto.CloneOf(stored)); err != nil {
				return nil, err
			}
		}
		byID[stored.KeyspaceId].Tables = append(byID[stored.KeyspaceId].Tables, t)
	}
	slices.SortFunc(next.Keyspaces, func(a, b *Keyspace) int { return cmp.Compare(a.Name, b.Name) })
	return next, nil
}
