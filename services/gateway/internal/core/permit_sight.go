package core

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/services/gateway/internal/access"
)

// narrow takes out of a router's answer what the caller may not see.
func (c *Core) narrow(ctx context.Context, caller access.Caller, request *clusterv1.Request, response *clusterv1.Response) error {
	if stored := response.Table.GetTable().GetDefinition(); stored != nil && !caller.Measures(access.Scope{Keyspace: stored.Keyspace, Table: stored.Name}) {
		hideCounts(response.Table.Description)
	}
	if caller.Superuser() || response.Keyspaces == nil && response.Tables == nil && response.Sizes == nil {
		return nil
	}
	if list := response.Keyspaces; list != nil {
		list.Keyspaces = slices.DeleteFunc(list.Keyspaces, func(k *hengev1.Keyspace) bool { return !caller.Sees(inKeyspace(k.Name)) })
		return nil
	}
	seen, err := c.Schema(ctx)
	if err != nil {
		return err
	}
	if list := response.Tables; list != nil {
		keyspace := seen.Keyspace(cmp.Or(request.GetListTables().Keyspace, schema.DefaultKeyspace))
		list.Tables = slices.DeleteFunc(list.Tables, func(name string) bool { return keyspace.Table(name) == nil })
		list.Views = slices.DeleteFunc(list.Views, func(name string) bool { return !keyspace.hasView(name) })
	}
	measurable := seen.ids(func(t *schema.Table) bool { return caller.Measures(access.ScopeOf(t)) })
	for i, id := range request.GetMeasure().GetTables() {
		if !measurable[id] && i < len(response.Sizes) {
			response.Sizes[i] = &clusterv1.Size{}
		}
	}
	return nil
}

func hideCounts(description *hengev1.Table) {
	statuses := []*hengev1.IndexStatus{description.Expiry.GetStatus()}
	for _, ix := range description.Indexes {
		statuses = append(statuses, ix.Status)
	}
	for _, status := range statuses {
		if status != nil {
			status.RowsRead, status.RowsSkipped = 0, 0
		}
	}
}

// visible is refresh for a caller. One who may not see a table does not learn whether it exists.
func (t *tables) visible(ctx context.Context, caller access.Caller, name TableName, after time.Time) (*table, error) {
	scope := access.Scope(name.full())
	if !caller.Sees(access.Scope{Keyspace: scope.Keyspace}) {
		return nil, caller.DenySight(scope)
	}
	found, err := t.refresh(ctx, name, after)
	if err == nil && !caller.Sees(access.ScopeOf(found.Table)) || fault.Is(err, fault.TableNotFound, fault.KeyspaceNotFound) && !caller.Sees(scope) {
		return nil, caller.DenySight(scope)
	}
	return found, err
}
