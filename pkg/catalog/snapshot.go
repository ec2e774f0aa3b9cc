// Package catalog is what the cluster agrees on through etcd: its schema, token maps and storage
// nodes. Services read it from memory, so they keep serving while etcd is down.
package catalog

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/descriptor"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/link"
	"github.com/hengedb/henge/pkg/schema"
)

// Format is the version of the catalog's stored form.
const Format = 1

// Snapshot is the catalog at one revision, indexed. It is immutable.
type Snapshot struct {
	*clusterv1.Catalog
	nodes     map[uint64]*clusterv1.Node
	keyspaces map[uint64]*clusterv1.Keyspace
	// learned holds the token maps that have descriptors which etcd has yet to publish.
	learned map[uint64]descriptor.TokenMap
	tables  map[uint64]*schema.Table
	// tablesByName has views too, and tables has all the indexes of ordered tables.
	tablesByName   map[tableName]*schema.Table
	tunableIndexes []*schema.Index
}

type tableName struct {
	keyspace, table string
}

// newSnapshot indexes a catalog, reusing the tables of previous that have not changed.
func newSnapshot(stored *clusterv1.Catalog, previous *Snapshot) (*Snapshot, error) {
	if format := stored.GetCluster().GetFormat(); format > Format {
		return nil, fmt.Errorf("the catalog has format %d, and this henge reads up to %d; run a newer henge", format, Format)
	}
	s := &Snapshot{
		Catalog:      stored,
		nodes:        make(map[uint64]*clusterv1.Node, len(stored.Nodes)),
		keyspaces:    make(map[uint64]*clusterv1.Keyspace, len(stored.Keyspaces)),
		tables:       make(map[uint64]*schema.Table, len(stored.Tables)),
		tablesByName: make(map[tableName]*schema.Table, len(stored.Tables)),
	}
	for _, node := range stored.Nodes {
		s.nodes[node.Id] = node
	}
	for _, keyspace := range stored.Keyspaces {
		s.keyspaces[keyspace.Id] = keyspace
		s.learn(keyspace.Id, previous.learned[keyspace.Id])
	}
	for _, definition := range stored.Tables {
		table := previous.tables[definition.Id]
		if table == nil || table.Version != definition.Version {
			var err error
			if table, err = schema.Compile(definition); err != nil {
				return nil, fmt.Errorf("table %s: %w", definition.GetDefinition().GetName(), err)
			}
		}
		s.tables[table.Id] = table
		s.tablesByName[tableName{table.Definition.Keyspace, table.Definition.Name}] = table
		for _, ix := range table.Indexes {
			if ix.Entries != nil {
				s.tables[ix.Id] = ix.Entries
			} else {
				s.tunableIndexes = append(s.tunableIndexes, ix)
			}
			if ix.View() {
				s.tablesByName[tableName{table.Definition.Keyspace, ix.Name()}] = ix.Entries
			}
		}
	}
	slices.SortFunc(s.tunableIndexes, func(a, b *schema.Index) int { return cmp.Compare(a.Id, b.Id) })
	return s, nil
}

// Revision counts the changes that the snapshot includes. It is 0 before the cluster is known.
func (s *Snapshot) Revision() uint64 { return s.GetCluster().GetRevision() }

// Node returns the storage node with that id, or nil.
func (s *Snapshot) Node(id uint64) *clusterv1.Node { return s.nodes[id] }

// Endpoint returns where a storage node listens.
func (s *Snapshot) Endpoint(node uint64) link.Endpoint {
	return link.Endpoint{Address: s.nodes[node].GetAddress(), Cluster: s.Cluster.Id, Node: node}
}

// Retired reports whether a storage node has left the cluster for good.
func (s *Snapshot) Retired(node uint64) bool {
	return slices.Contains(s.GetCluster().GetRetired(), node)
}

// Keyspace returns the keyspace with that id, or nil.
func (s *Snapshot) Keyspace(id uint64) *clusterv1.Keyspace { return s.keyspaces[id] }

// Table returns the table with that id, or nil.
func (s *Snapshot) Table(id uint64) *schema.Table { return s.tables[id] }

// KeyspaceDropped reports whether a keyspace is gone. Its id is the revision that created it, so a
// later one than the snapshot's is not dropped but unknown.
func (s *Snapshot) KeyspaceDropped(id uint64) bool {
	return id <= s.Revision() && s.keyspaces[id] == nil
}

// TableDropped is KeyspaceDropped for any table that keys can be of.
func (s *Snapshot) TableDropped(id uint64) bool {
	keyspace, kind, created := keys.SplitTableID(id)
	switch kind {
	case keys.RangeState:
		return s.KeyspaceDropped(keyspace)
	case keys.Journal:
		id = keys.Journaled(id)
	}
	return created <= s.Revision() && s.tables[id] == nil
}

// FindKeyspace returns the keyspace with that name, or the default one for "".
func (s *Snapshot) FindKeyspace(name string) (*clusterv1.Keyspace, error) {
	name = cmp.Or(name, schema.DefaultKeyspace)
	if i := slices.IndexFunc(s.Keyspaces, func(k *clusterv1.Keyspace) bool { return k.Name == name }); i >= 0 {
		return s.Keyspaces[i], nil
	}
	return nil, fault.New(fault.KeyspaceNotFound, "keyspace %.80q does not exist; create it, or see `henge keyspace list`", name)
}

// FindTable returns the table with that name, which is not a view.
func (s *Snapshot) FindTable(keyspaceName, name string) (*schema.Table, error) {
	table, err := s.FindReadable(keyspaceName, name)
	if err == nil && table.IndexOf != nil {
		base := table.IndexOf.Base.Definition.Name
		return nil, fault.New(fault.InvalidRequest, "%s is a view, which can only be read; name its table %s, as in `henge index drop %[2]s %[1]s`", name, base)
	}
	return table, err
}

// FindReadable returns the table or view with that name.
func (s *Snapshot) FindReadable(keyspaceName, name string) (*schema.Table, error) {
	keyspace, err := s.FindKeyspace(keyspaceName)
	if err != nil {
		return nil, err
	}
	if table := s.tablesByName[tableName{keyspace.Name, name}]; table != nil {
		return table, nil
	}
	return nil, fault.New(fault.TableNotFound, "keyspace %s has no table %.80q; create it, or see `henge table list`", keyspace.Name, name)
}

// TunableIndexes returns the indexes of all tunable tables, in the order of their ids.
func (s *Snapshot) TunableIndexes() []*schema.Index { return s.tunableIndexes }
