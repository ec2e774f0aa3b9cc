package admin

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/capacity"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/schema"
)

// RestoreKeyspace leaves one that exists as it is, but for the user types that it lacks. With check, it changes nothing.
func (a *Admin) RestoreKeyspace(ctx context.Context, request *clusterv1.RestoreKeyspace, check bool) error {
	name := request.Create.GetName()
	restored, err := schema.ParseUserTypes(request.Types)
	quota, invalid := capacity.Ceilings("quota", request.Quota)
	if err = cmp.Or(err, invalid, checkKeyspaceName(name)); err != nil {
		return err
	}
	snapshot := a.Latest(ctx)
	if _, absent := snapshot.FindKeyspace(name); absent != nil && check {
		_, err = replicationOf(request.Create, snapshot.Nodes)
	} else if absent != nil {
		_, err = a.createKeyspace(ctx, request.Create, quota)
	}
	if err != nil || check || len(restored) == 0 {
		return err
	}
	return a.change(ctx, "router.restore_types", func(snapshot *catalog.Snapshot, change *catalog.Change) error {
		keyspace, err := snapshot.FindKeyspace(name)
		if err != nil {
			return err
		}
		types, err := schema.ParseUserTypes(keyspace.Types)
		for _, t := range restored {
			types.Adopt(t)
		}
		return cmp.Or(err, putTypes(change, keyspace, types))
	})
}

// RestoreTable returns what to load the rows into. With check, it changes nothing, and its keyspace need not exist yet.
func (a *Admin) RestoreTable(ctx context.Context, request *clusterv1.RestoreTable, check bool) (*clusterv1.Target, error) {
	d := request.Table.GetDefinition()
	if _, err := schema.Define(d); err != nil {
		return nil, err
	}
	if err := cmp.Or(refuseSystem(d.Keyspace), schema.Check(request.Table)); err != nil {
		return nil, err
	}
	var table *clusterv1.Table
	edit := func(snapshot *catalog.Snapshot, change *catalog.Change) (err error) {
		table, err = a.emptyCopy(snapshot, change, request)
		return err
	}
	if check {
		checked := errors.New("nothing is changed")
		_, err := a.Store.Update(ctx, func(snapshot *catalog.Snapshot, change *catalog.Change) error {
			return cmp.Or(edit(snapshot, change), checked)
		})
		if errors.Is(err, checked) || fault.Is(err, fault.KeyspaceNotFound) {
			return nil, nil
		}
		return nil, err
	}
	if unfinished, _ := a.Latest(ctx).FindTable(d.Keyspace, d.Name); unfinished != nil {
		if err := a.abandon(ctx, unfinished.Id); err != nil {
			return nil, err
		}
	}
	if err := a.create(ctx, "router.restore_table", edit); err != nil {
		return nil, err
	}
	return &clusterv1.Target{TableId: table.Id, TableVersion: table.Version}, nil
}

// emptyCopy adds a table with the same columns under the same cell names, so that stored records fit it as they are.
func (a *Admin) emptyCopy(snapshot *catalog.Snapshot, change *catalog.Change, request *clusterv1.RestoreTable) (*clusterv1.Table, error) {
	table := proto.CloneOf(request.Table)
	d := table.Definition
	keyspace, err := snapshot.FindKeyspace(d.Keyspace)
	if err == nil {
		err = checkRoomFor(snapshot, keyspace, table)
	}
	if err != nil {
		return nil, err
	}
	var errs []error
	table.KeyspaceId, table.Created = keyspace.Id, a.Env.Now().UnixMicro()
	renumber(table, change, func(old, id uint64, name string) {
		if i := slices.IndexFunc(request.Budgets, func(b *clusterv1.Budget) bool { return b.Id == old }); i >= 0 {
			errs = append(errs, putCapacity(snapshot, change, id, name, request.Budgets[i].Capacity))
		}
	})
	// The stream would fill with the restored rows, and protection would keep a failed restore from being undone.
	d.Restoring, d.Stream, d.DeletionProtection, table.StreamId, table.StreamCreated = true, nil, false, 0, 0
	return table, cmp.Or(cmp.Or(errs...), putTable(snapshot, change, table))
}

// checkRoomFor refuses a table if its name or a view's is taken, or if its rows would be misread by the keyspace's types.
func checkRoomFor(snapshot *catalog.Snapshot, keyspace *clusterv1.Keyspace, table *clusterv1.Table) error {
	names := []string{table.Definition.Name}
	for _, ix := range table.Indexes {
		if ix.Definition.Kind == hengev1.IndexKind_INDEX_KIND_VIEW {
			names = append(names, ix.Definition.Name)
		}
	}
	unfinished, _ := snapshot.FindTable(keyspace.Name, table.Definition.Name)
	for _, name := range names {
		taken, _ := snapshot.FindReadable(keyspace.Name, name)
		if taken != nil && taken.IndexOf != nil {
			taken = taken.IndexOf.Base
		}
		if taken != nil && (taken != unfinished || !taken.Definition.Restoring) {
			return checkNameFree(snapshot, keyspace.Name, name)
		}
	}
	types, err := schema.ParseUserTypes(keyspace.Types)
	if err != nil {
		return err
	}
	if differs, err := types.AdoptIn(proto.CloneOf(table)); err != nil || !differs {
		return err
	}
	return fault.New(fault.AlreadyExists, "keyspace %s already has another version of a user type of table %s", keyspace.Name, table.Definition.Name)
}

// FinishRestore makes the table an ordinary one, or drops it.
func (a *Admin) FinishRestore(ctx context.Context, request *clusterv1.FinishRestore) error {
	if request.Abandon {
		return a.abandon(ctx, request.Target.GetTableId())
	}
	var finished *clusterv1.Table
	err := a.change(ctx, "router.finish_restore", func(snapshot *catalog.Snapshot, change *catalog.Change) error {
		table := snapshot.Table(request.Target.GetTableId())
		if table == nil {
			return fault.New(fault.TableNotFound, "the table was dropped while it was being restored")
		}
		if finished = proto.CloneOf(table.Table); !finished.Definition.Restoring {
			return nil
		}
		finished.Definition.Restoring, finished.Definition.DeletionProtection = false, request.DeletionProtection
		err := schema.Configure(finished, &hengev1.AlterTableRequest{Stream: request.Stream}, change.Revision, a.Env.Now(), false)
		change.PutTable(finished)
		return err
	})
	if _, kind, _ := keys.SplitTableID(finished.GetId()); err != nil || kind != keys.OrderedRows {
		return err
	}
	// From then on no leader takes a Load, however old its catalog.
	return a.adoptLatest(ctx, finished)
}

// abandon drops a table if it is still being restored.
func (a *Admin) abandon(ctx context.Context, id uint64) error {
	return a.change(ctx, "router.abandon_restore", func(snapshot *catalog.Snapshot, change *catalog.Change) error {
		if table := snapshot.Table(id); table != nil && table.Definition.Restoring {
			change.DropTable(table.Table)
		}
		return nil
	})
}
