package admin

import (
	"context"

	"google.golang.org/protobuf/proto"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/schema"
)

// TruncateTable gives a table and its indexes new ids. Under the old ones it is a table that has been dropped, so no
// write that is still on its way can come back.
func (a *Admin) TruncateTable(ctx context.Context, request *hengev1.TruncateTableRequest) error {
	_, err := a.alter(ctx, "router.truncate_table", request.Keyspace, request.Table, func(table *schema.Table, snapshot *catalog.Snapshot, change *catalog.Change) (*clusterv1.Table, error) {
		renumber := func(id uint64) uint64 {
			keyspace, kind, _ := keys.SplitTableID(id)
			next := keys.TableID(keyspace, kind, change.NextRevision())
			if budget := snapshot.Budget(id); budget != nil {
				change.PutBudget(id, "", nil)
				change.PutBudget(next, budget.Name, budget.Capacity)
			}
			return next
		}
		empty, built := proto.CloneOf(table.Table), &hengev1.IndexStatus{Progress: 1}
		if empty.Id = renumber(table.Id); empty.StreamId != 0 {
			empty.StreamId, empty.StreamCreated = change.Revision, a.Env.Now().UnixMicro()
		}
		if empty.ExpiryId != 0 {
			empty.ExpiryId, empty.Definition.Expiry.Status = change.Revision, built
		}
		for _, ix := range empty.Indexes {
			ix.Id, ix.Definition.Status = renumber(ix.Id), built
		}
		return empty, table.CheckDroppable()
	})
	return err
}
