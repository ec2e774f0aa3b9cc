package backup

import (
	"cmp"
	"context"
	"slices"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/schema"
)

// Selection says what to restore, and where. The zero Selection is every keyspace and table, under its own name.
type Selection struct {
	// Keyspace picks one of the backup's, and Tables some of that.
	Keyspace string
	Tables   []string
	// Into is another name for the one keyspace, and As for the one table.
	Into, As string
	// Either replaces the replication of the keyspaces that have to be created.
	ReplicationFactor uint32
	Replication       map[string]uint32
	// Users adds the users and roles that the cluster lacks.
	Users bool
}

// Restore is a backup on its way into a cluster.
type Restore struct {
	// Contents has the names that things will have. It may be changed until Check.
	Contents *clusterv1.Catalog
	// Tables are the manifest's, for those in Contents.
	Tables []Table

	backup    *Backup
	cluster   Cluster
	selection Selection
	// targets has the tables that have been created and not finished, by their ids in the backup.
	targets map[uint64]*clusterv1.Target
}

// Plan picks from a backup that has been unlocked. It changes nothing.
func (b *Backup) Plan(ctx context.Context, cluster Cluster, s Selection) (*Restore, error) {
	if err := b.checkComplete(); err != nil {
		return nil, err
	}
	contents, err := b.Definitions(ctx)
	if err == nil {
		err = cmp.Or(s.narrow(contents), followTypes(contents))
	}
	if err != nil {
		return nil, err
	}
	r := &Restore{Contents: contents, backup: b, cluster: cluster, selection: s, targets: map[uint64]*clusterv1.Target{}}
	picked := map[uint64]bool{}
	for _, keyspace := range contents.Keyspaces {
		keyspace.Name = cmp.Or(s.Into, keyspace.Name)
	}
	for _, table := range contents.Tables {
		d := table.Definition
		d.Keyspace, d.Name, picked[table.Id] = cmp.Or(s.Into, d.Keyspace), cmp.Or(s.As, d.Name), true
	}
	r.Tables = slices.DeleteFunc(slices.Clone(b.Tables), func(table Table) bool { return !picked[table.ID] })
	return r, nil
}

// followTypes finishes a change of a user type that had reached its keyspace, and not yet all of the tables.
func followTypes(contents *clusterv1.Catalog) error {
	for _, keyspace := range contents.Keyspaces {
		types, err := schema.ParseUserTypes(keyspace.Types)
		for _, table := range contents.Tables {
			if err == nil && table.KeyspaceId == keyspace.Id {
				_, err = types.AdoptIn(table)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s Selection) narrow(contents *clusterv1.Catalog) error {
	invalid := func(format string, args ...any) error { return fault.New(fault.InvalidRequest, format, args...) }
	if s.Keyspace != "" {
		contents.Keyspaces = slices.DeleteFunc(contents.Keyspaces, func(keyspace *clusterv1.Keyspace) bool { return keyspace.Name != s.Keyspace })
		contents.Tables = slices.DeleteFunc(contents.Tables, func(table *clusterv1.Table) bool {
			return table.Definition.Keyspace != s.Keyspace || len(s.Tables) > 0 && !slices.Contains(s.Tables, table.Definition.Name)
		})
		if len(contents.Keyspaces) == 0 {
			return invalid("the backup has no keyspace %.80q", s.Keyspace)
		}
	}
	for _, name := range s.Tables {
		if !slices.ContainsFunc(contents.Tables, func(table *clusterv1.Table) bool { return table.Definition.Name == name }) {
			return invalid("the backup has no table %.300q in keyspace %s", name, s.Keyspace)
		}
	}
	switch {
	case s.Into != "" && len(contents.Keyspaces) != 1:
		return invalid("the backup has %d keyspaces; name the one that is to go into %.80q", len(contents.Keyspaces), s.Into)
	case s.As != "" && len(contents.Tables) != 1:
		return invalid("the backup has %d tables there; name the one that is to be called %.300q", len(contents.Tables), s.As)
	case s.Users && (s.Keyspace != "" || s.Into != "" || s.As != ""):
		return invalid("users are restored only with all else, and under the same names, since their grants refer to those")
	case s.Users && len(contents.Access.GetPrincipals()) == 0:
		return invalid("the backup has no users")
	default:
		return nil
	}
}
