package admin

import (
	"cmp"
	"context"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/pkg/value"
)

// ChangeType changes the keyspace, and then as many of its tables at a time as etcd takes.
func (a *Admin) ChangeType(ctx context.Context, request *clusterv1.ChangeType) error {
	if err := refuseSystem(request.Keyspace); err != nil {
		return err
	}
	for first, more := true, true; more; first = false {
		err := a.change(ctx, "router.change_type", func(snapshot *catalog.Snapshot, change *catalog.Change) error {
			keyspace, err := snapshot.FindKeyspace(request.Keyspace)
			if err != nil {
				return err
			}
			types, err := schema.ParseUserTypes(keyspace.Types)
			if err == nil && first {
				types, err = changed(types, request, func(name string) string { return userOf(snapshot, keyspace, name) })
			}
			if err == nil && first && request.AddField != nil {
				err = checkNotHashed(snapshot, keyspace, request.Name)
			}
			if err == nil {
				more, err = followTypes(snapshot, change, keyspace, types)
			}
			return cmp.Or(err, putTypes(change, keyspace, types))
		})
		if err != nil && !first {
			return fault.New(fault.OutcomeUnknown, "the type has been altered, but some of its tables have yet to follow: %v; alter any type of the keyspace, or each table", err)
		} else if err != nil {
			return err
		}
	}
	return nil
}

func changed(types schema.UserTypes, request *clusterv1.ChangeType, userOf func(name string) string) (schema.UserTypes, error) {
	name := request.Name
	holder := slices.IndexFunc(types, func(t value.Type) bool { return t.Name != name && schema.Uses(t, name) })
	switch i := types.Find(name); {
	case request.Create != "" && i >= 0:
		return nil, fault.New(fault.AlreadyExists, "user type %.80q already exists", name)
	case request.Create != "":
		created, err := value.ParseType(request.Create)
		types.Adopt(created)
		return types, err
	case i < 0:
		return nil, fault.New(fault.InvalidRequest, "user type %.80q does not exist", name)
	case !request.Drop:
		return altered(types, types[i], request)
	case holder >= 0:
		return nil, fault.New(fault.InvalidRequest, "user type %q is used by user type %q; drop that first", name, types[holder].Name)
	case userOf(name) != "":
		return nil, fault.New(fault.InvalidRequest, "user type %q is used by table %s; drop that first", name, userOf(name))
	default:
		return slices.Delete(types, i, i+1), nil
	}
}

func altered(types schema.UserTypes, t value.Type, request *clusterv1.ChangeType) (schema.UserTypes, error) {
	t.Fields, t.Elements = slices.Clone(t.Fields), slices.Clone(t.Elements)
	for old := range request.RenameFields {
		if !slices.Contains(t.Fields, old) {
			return nil, fault.New(fault.InvalidRequest, "user type %q has no field %.80q", t.Name, old)
		}
	}
	for i, field := range t.Fields {
		t.Fields[i] = cmp.Or(request.RenameFields[field], field)
	}
	if field := request.AddField; field != nil {
		of, err := value.ParseType(field.Type)
		if err != nil {
			return nil, err
		}
		if of = types.Adopt(of); schema.Uses(of, t.Name) {
			return nil, fault.New(fault.InvalidRequest, "user type %q cannot hold itself", t.Name)
		}
		t.Fields, t.Elements = append(t.Fields, field.Name), append(t.Elements, of)
	}
	if len(slices.Compact(slices.Sorted(slices.Values(t.Fields)))) < len(t.Fields) {
		return nil, fault.New(fault.InvalidRequest, "user type %q would have two fields of one name", t.Name)
	}

	// Adopting each anew puts it after those that it holds.
	var next schema.UserTypes
	for _, each := range types {
		next.Adopt(each.MapUserTypes(func(inner value.Type) value.Type {
			if inner.Name == t.Name {
				return t
			}
			return inner
		}))
	}
	return next, nil
}

// userOf names a table that has a column of a user type, if one does.
func userOf(snapshot *catalog.Snapshot, keyspace *clusterv1.Keyspace, name string) string {
	for _, table := range snapshot.Tables {
		var used schema.UserTypes
		if table.KeyspaceId == keyspace.Id {
			if _, err := used.AdoptIn(proto.CloneOf(table)); err == nil && used.Find(name) >= 0 {
				return table.Definition.Name
			}
		}
	}
	return ""
}

// checkNotHashed refuses a user type that is in a partition key. With another field, the same key would have another token.
func checkNotHashed(snapshot *catalog.Snapshot, keyspace *clusterv1.Keyspace, name string) error {
	for _, stored := range snapshot.Tables {
		if stored.KeyspaceId != keyspace.Id {
			continue
		}
		table := snapshot.Table(stored.Id)
		hashed := slices.Clone(table.Partition)
		for _, ix := range table.Indexes {
			if ix.Global() {
				hashed = append(hashed, ix.Entries.Partition...)
			}
		}
		if slices.ContainsFunc(hashed, func(c *schema.Column) bool { return schema.Uses(c.Type, name) }) {
			return fault.New(fault.InvalidRequest, "user type %q cannot gain a field, since it is in the partition key of table %s, or of an index or view of that", name, table.FullName())
		}
	}
	return nil
}

// followTypes brings tables up to date, and reports whether the change had no room for some. It checks them all.
func followTypes(snapshot *catalog.Snapshot, change *catalog.Change, keyspace *clusterv1.Keyspace, types schema.UserTypes) (more bool, _ error) {
	size := 0
	for _, table := range snapshot.Tables {
		if table.KeyspaceId != keyspace.Id {
			continue
		}
		table = proto.CloneOf(table)
		behind, err := types.AdoptIn(table)
		if err == nil && behind {
			err = schema.Check(table)
		}
		switch {
		case err != nil:
			return false, err
		case !behind:
		case !change.Room(2) || size > 0 && size+table.SizeVT() > changeBytes:
			more = true
		default:
			change.PutTable(table)
			size += table.SizeVT()
		}
	}
	return more, nil
}

// changeBytes leaves room for the keyspace within the 1.5 MiB that etcd takes at once.
const changeBytes = 512 << 10

func putTypes(change *catalog.Change, keyspace *clusterv1.Keyspace, types schema.UserTypes) error {
	stored, err := types.Stored()
	if err == nil && !slices.Equal(stored, keyspace.Types) {
		keyspace = proto.CloneOf(keyspace)
		keyspace.Types = stored
		change.PutKeyspace(keyspace)
	}
	return err
}

// putTable stores a table with its keyspace's version of each user type.
func putTable(snapshot *catalog.Snapshot, change *catalog.Change, table *clusterv1.Table) error {
	keyspace := snapshot.Keyspace(table.KeyspaceId)
	types, err := schema.ParseUserTypes(keyspace.Types)
	if err != nil {
		return err
	}
	behind, err := types.AdoptIn(table)
	if err == nil && behind {
		err = schema.Check(table)
	}
	change.PutTable(table)
	return cmp.Or(err, putTypes(change, keyspace, types))
}
