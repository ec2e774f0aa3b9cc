package admin

import (
	"context"

	"google.golang.org/protobuf/proto"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/descriptor"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/services/router/internal/survey"
)

// TruncateTable gives a table and its indexes new ids. Under the old ones it is a table that has been dropped, so no
// write that is still on its way can come back.
func (a *Admin) TruncateTable(ctx context.Context, request *hengev1.TruncateTableRequest) error {
	emptied, err := a.alter(ctx, "router.truncate_table", request.Keyspace, request.Table, func(table *schema.Table, snapshot *catalog.Snapshot, change *catalog.Change) (*clusterv1.Table, error) {
		empty := proto.CloneOf(table.Table)
		renumber(empty, change, func(old, id uint64, name string) {
			if budget := snapshot.Budget(old); budget != nil {
				change.PutBudget(old, "", nil)
				change.PutBudget(id, name, budget.Capacity)
			}
		})
		if empty.StreamId != 0 {
			empty.StreamId, empty.StreamCreated = change.Revision, a.Env.Now().UnixMicro()
		}
		return empty, table.CheckDroppable()
	})
	if err != nil {
		return err
	}
	if err := a.retireOldIDs(ctx, emptied); err != nil {
		return fault.New(fault.OutcomeUnknown, "the table has been truncated, but some range may still serve its old rows: %v; repeat that, and check `henge status`", err)
	}
	return nil
}

// renumber makes a table a new and empty one, whose indexes are therefore built. It tells of each id that it replaces,
// with the name of its budget.
func renumber(table *clusterv1.Table, change *catalog.Change, replaced func(old, id uint64, name string)) {
	next := func(old uint64, name string) uint64 {
		_, kind, _ := keys.SplitTableID(old)
		id := keys.TableID(table.KeyspaceId, kind, change.NextRevision())
		replaced(old, id, name)
		return id
	}
	name, built := table.Definition.Keyspace+"."+table.Definition.Name, &hengev1.IndexStatus{Progress: 1}
	if table.Id = next(table.Id, name); table.ExpiryId != 0 {
		table.ExpiryId, table.Definition.Expiry.Status = change.Revision, built
	}
	for _, ix := range table.Indexes {
		ix.Id, ix.Definition.Status = next(ix.Id, name+"/"+ix.Definition.Name), built
	}
}

// retireOldIDs keeps the nodes that have missed a truncation from making a quorum, or from leading. They would show the
// old rows to a router that has missed it too, and acknowledge writes that are lost with those.
func (a *Admin) retireOldIDs(ctx context.Context, table *clusterv1.Table) error {
	snapshot, err := a.Cache.Await(ctx, table.Version)
	if err != nil {
		return err
	}
	unaware := survey.Unaware(ctx, a.Nodes, snapshot, snapshot.Nodes, reportPatience)
	if len(unaware) == 0 {
		return nil
	}
	for _, r := range snapshot.TokenMap(table.KeyspaceId) {
		excess := map[string]int{} // By datacenter, how many more replicas are unaware than aware.
		for _, replica := range r.Replicas {
			if descriptor.Readable(r, replica) && unaware[replica.NodeId] {
				excess[replica.Datacenter]++
			} else if descriptor.Readable(r, replica) {
				excess[replica.Datacenter]--
			}
		}
		for datacenter, more := range excess {
			if more > 0 {
				return fault.New(fault.Unavailable, "most of its replicas in datacenter %s have not answered", datacenter)
			}
		}
	}
	if table.Definition.Mode != hengev1.Mode_MODE_ORDERED {
		return nil
	}
	return a.adoptLatest(ctx, table)
}
