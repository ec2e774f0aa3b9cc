package admin

import (
	"context"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/schema"
)

// DropKeyspace removes a keyspace, and its tables if the request says so. The tables go first: its
// ranges may hold the only record that a transaction in another keyspace has committed.
func (a *Admin) DropKeyspace(ctx context.Context, request *hengev1.DropKeyspaceRequest) error {
	defer a.endOrphanGrants(ctx) //nolint:errcheck // The next create does what this leaves.
	if request.Name == schema.SystemKeyspace {
		return a.dropSystemKeyspace(ctx, request.DropTables)
	}
	if request.Name == "" {
		return fault.New(fault.InvalidRequest, "name the keyspace to drop")
	}
	var emptied *clusterv1.Keyspace
	var closing *clusterv1.Close
	err := a.change(ctx, "router.empty_keyspace", func(snapshot *catalog.Snapshot, change *catalog.Change) (err error) {
		if emptied, err = snapshot.FindKeyspace(request.Name); err != nil {
			return err
		}
		if tables := namesIn(snapshot, emptied).Tables; len(tables) > 0 && !request.DropTables {
			return fault.New(fault.KeyspaceNotEmpty, "keyspace %s still has tables, such as %s; drop them first, or ask to drop them with it", emptied.Name, tables[0])
		}
		for _, table := range snapshot.Tables {
			if err := snapshot.Table(table.Id).CheckDroppable(); err != nil && table.KeyspaceId == emptied.Id {
				return err
			}
		}
		change.DropTables(emptied)
		closing = &clusterv1.Close{Revision: change.Revision}
		return nil
	})
	if err != nil {
		return err
	}

	if err = a.closeRanges(ctx, emptied, closing); err == nil {
		err = a.change(ctx, "router.drop_keyspace", func(snapshot *catalog.Snapshot, change *catalog.Change) error {
			if snapshot.KeyspaceDropped(emptied.Id) {
				return nil
			}
			if tables := namesIn(snapshot, emptied).Tables; len(tables) > 0 {
				return fault.New(fault.KeyspaceNotEmpty, "table %s was created meanwhile", tables[0])
			}
			change.DropKeyspace(emptied)
			return nil
		})
	}
	if err != nil {
		return fault.New(fault.OutcomeUnknown, "keyspace %s has no tables left, but may still exist: %v; drop it again", emptied.Name, err)
	}
	return nil
}

func (a *Admin) closeRanges(ctx context.Context, keyspace *clusterv1.Keyspace, closing *clusterv1.Close) error {
	// No transaction writes both to the system keyspace and to another.
	if len(a.Cache.Current().UserKeyspaces()) <= 1 {
		return nil
	}
	_, err := a.Leaders.CallAll(ctx, keyspace.Id, &clusterv1.Lead{Kind: &clusterv1.Lead_Close{Close: closing}})
	return err
}
