package catalog

import (
	"slices"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/schema"
)

// SystemKeyspace returns Henge's own, or nil while there is none.
func (s *Snapshot) SystemKeyspace() *clusterv1.Keyspace {
	keyspace, _ := s.FindKeyspace(schema.SystemKeyspace)
	return keyspace
}

// UserKeyspaces returns all the others.
func (s *Snapshot) UserKeyspaces() []*clusterv1.Keyspace {
	return slices.DeleteFunc(slices.Clone(s.Keyspaces), func(k *clusterv1.Keyspace) bool { return k.Name == schema.SystemKeyspace })
}

// TablesIn returns the table with that name or, for "", all of the keyspace's or, if that is "" too, all.
func (s *Snapshot) TablesIn(keyspace, name string) (tables []*schema.Table, err error) {
	if name != "" {
		table, err := s.FindTable(keyspace, name)
		if err != nil {
			return nil, err
		}
		return []*schema.Table{table}, nil
	}
	if _, err := s.FindKeyspace(keyspace); keyspace != "" && err != nil {
		return nil, err
	}
	for _, table := range s.Tables {
		if keyspace == "" || table.Definition.Keyspace == keyspace {
			tables = append(tables, s.tables[table.Id])
		}
	}
	return tables, nil
}
