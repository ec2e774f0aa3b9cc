package router

import (
	"context"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/link"
	"github.com/hengedb/henge/pkg/workers"
	"github.com/hengedb/henge/services/router/internal/admin"
	"github.com/hengedb/henge/services/router/internal/backup"
	"github.com/hengedb/henge/services/router/internal/dispatch"
	"github.com/hengedb/henge/services/router/internal/transact"
)

// handler is the router as gateways call it.
type handler struct {
	dispatcher *dispatch.Dispatcher
	transact   *transact.Coordinator
	admin      *admin.Admin
	backups    *backup.Service
	repairers  *repairers
	workers    *workers.Pool
}

func (h handler) Start(ctx context.Context, request *clusterv1.Request, done link.Done) {
	if write := request.GetWrite(); len(write.GetEntries()) > 0 {
		h.dispatcher.Write(ctx, write, done)
		return
	}
	h.workers.Go(func() { done(h.answer(ctx, request)) })
}

// answer serves the requests that block.
func (h handler) answer(ctx context.Context, request *clusterv1.Request) (*clusterv1.Response, error) {
	var response clusterv1.Response
	var err error
	switch kind := request.Kind.(type) {
	case *clusterv1.Request_Read:
		response.Page, err = h.dispatcher.Read(ctx, kind.Read)
	case *clusterv1.Request_Transaction:
		response.Outcome, err = h.transact.Run(ctx, kind.Transaction)
	case *clusterv1.Request_Batch:
		err = h.dispatcher.Batch(ctx, kind.Batch)
	case *clusterv1.Request_DescribeSchema:
		response.Schema = h.admin.DescribeSchema(ctx, kind.DescribeSchema)
	case *clusterv1.Request_DescribeAccess:
		response.Access = h.admin.DescribeAccess(ctx, kind.DescribeAccess)
	case *clusterv1.Request_ChangePrincipal:
		response.Revoked, err = h.admin.ChangePrincipal(ctx, kind.ChangePrincipal)
	case *clusterv1.Request_TruncateTable:
		err = h.admin.TruncateTable(ctx, kind.TruncateTable)
	case *clusterv1.Request_ChangeType:
		err = h.admin.ChangeType(ctx, kind.ChangeType)
	case *clusterv1.Request_ResolveTable:
		response.Table, err = h.admin.ResolveTable(ctx, kind.ResolveTable)
	case *clusterv1.Request_Status:
		response.Status = h.admin.Status(ctx, kind.Status)
	case *clusterv1.Request_CreateKeyspace:
		response.Keyspace, err = h.admin.CreateKeyspace(ctx, kind.CreateKeyspace)
	case *clusterv1.Request_DescribeKeyspace:
		response.Keyspace, err = h.admin.DescribeKeyspace(ctx, kind.DescribeKeyspace)
	case *clusterv1.Request_ListKeyspaces:
		response.Keyspaces = h.admin.ListKeyspaces(ctx)
	case *clusterv1.Request_AlterKeyspace:
		response.Keyspace, err = h.admin.AlterKeyspace(ctx, kind.AlterKeyspace)
	case *clusterv1.Request_DropKeyspace:
		err = h.admin.DropKeyspace(ctx, kind.DropKeyspace)
	case *clusterv1.Request_CreateTable:
		response.Table, err = h.admin.CreateTable(ctx, kind.CreateTable)
	case *clusterv1.Request_ListTables:
		response.Tables, err = h.admin.ListTables(ctx, kind.ListTables)
	case *clusterv1.Request_Measure:
		response.Sizes, err = h.admin.Measure(ctx, kind.Measure)
	case *clusterv1.Request_AlterTable:
		response.Table, err = h.admin.AlterTable(ctx, kind.AlterTable)
	case *clusterv1.Request_DropTable:
		err = h.admin.DropTable(ctx, kind.DropTable)
	case *clusterv1.Request_CreateIndex:
		response.Table, err = h.admin.CreateIndex(ctx, kind.CreateIndex)
	case *clusterv1.Request_DropIndex:
		err = h.admin.DropIndex(ctx, kind.DropIndex)
	case *clusterv1.Request_Adopt:
		response.Shards, err = h.admin.Adopt(ctx, kind.Adopt)
	case *clusterv1.Request_Lead:
		return h.admin.Leaders.Call(ctx, link.Bulk, kind.Lead)
	case *clusterv1.Request_SetCapacity:
		response.Table, err = h.admin.SetCapacity(ctx, kind.SetCapacity)
	case *clusterv1.Request_SetQuota:
		err = h.admin.SetQuota(ctx, kind.SetQuota)
	case *clusterv1.Request_StoredBytes:
		response.StoredBytes, err = h.admin.StoredBytes(ctx, kind.StoredBytes)
	case *clusterv1.Request_EnsureSystemTable:
		response.Table, err = h.admin.EnsureSystemTable(ctx, kind.EnsureSystemTable)
	case *clusterv1.Request_DecommissionNode:
		err = h.admin.DecommissionNode(ctx, kind.DecommissionNode)
	case *clusterv1.Request_RemoveNode:
		err = h.admin.RemoveNode(ctx, kind.RemoveNode)
	case *clusterv1.Request_Backup:
		response.Backup, err = h.backups.Step(ctx, kind.Backup)
	case *clusterv1.Request_Repair:
		response.Repair, err = h.repairers.forward(ctx, request)
	default:
		err = fault.New(fault.Internal, "a router does not serve %T", kind)
	}
	if err != nil {
		return nil, err
	}
	return &response, nil
}
