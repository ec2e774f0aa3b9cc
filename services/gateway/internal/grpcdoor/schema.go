package grpcdoor

import (
	"context"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
)

// CreateKeyspace implements SchemaService.
func (d *Door) CreateKeyspace(ctx context.Context, request *hengev1.CreateKeyspaceRequest) (*hengev1.CreateKeyspaceResponse, error) {
	response, err := d.core.Change(ctx, &clusterv1.Request{Kind: &clusterv1.Request_CreateKeyspace{CreateKeyspace: request}})
	return &hengev1.CreateKeyspaceResponse{Keyspace: response.GetKeyspace().GetKeyspace()}, err
}

// DescribeKeyspace implements SchemaService.
func (d *Door) DescribeKeyspace(ctx context.Context, request *hengev1.DescribeKeyspaceRequest) (*hengev1.DescribeKeyspaceResponse, error) {
	response, err := d.core.Describe(ctx, &clusterv1.Request{Kind: &clusterv1.Request_DescribeKeyspace{DescribeKeyspace: request}})
	return response.GetKeyspace(), err
}

// ListKeyspaces implements SchemaService.
func (d *Door) ListKeyspaces(ctx context.Context, request *hengev1.ListKeyspacesRequest) (*hengev1.ListKeyspacesResponse, error) {
	response, err := d.core.Describe(ctx, &clusterv1.Request{Kind: &clusterv1.Request_ListKeyspaces{ListKeyspaces: request}})
	return response.GetKeyspaces(), err
}

// AlterKeyspace implements SchemaService.
func (d *Door) AlterKeyspace(ctx context.Context, request *hengev1.AlterKeyspaceRequest) (*hengev1.AlterKeyspaceResponse, error) {
	response, err := d.core.Change(ctx, &clusterv1.Request{Kind: &clusterv1.Request_AlterKeyspace{AlterKeyspace: request}})
	return &hengev1.AlterKeyspaceResponse{Keyspace: response.GetKeyspace().GetKeyspace()}, err
}

// DropKeyspace implements SchemaService.
func (d *Door) DropKeyspace(ctx context.Context, request *hengev1.DropKeyspaceRequest) (*hengev1.DropKeyspaceResponse, error) {
	_, err := d.core.Change(ctx, &clusterv1.Request{Kind: &clusterv1.Request_DropKeyspace{DropKeyspace: request}})
	return &hengev1.DropKeyspaceResponse{}, err
}

// CreateTable implements SchemaService.
func (d *Door) CreateTable(ctx context.Context, request *hengev1.CreateTableRequest) (*hengev1.CreateTableResponse, error) {
	response, err := d.core.Change(ctx, &clusterv1.Request{Kind: &clusterv1.Request_CreateTable{CreateTable: request}})
	return &hengev1.CreateTableResponse{Table: definitionIn(response)}, err
}

// DescribeTable implements SchemaService.
func (d *Door) DescribeTable(ctx context.Context, request *hengev1.DescribeTableRequest) (*hengev1.DescribeTableResponse, error) {
	resolve := &clusterv1.ResolveTable{Keyspace: request.Keyspace, Table: request.Table}
	response, err := d.core.Describe(ctx, &clusterv1.Request{Kind: &clusterv1.Request_ResolveTable{ResolveTable: resolve}})
	return &hengev1.DescribeTableResponse{Table: definitionIn(response)}, err
}

// ListTables implements SchemaService.
func (d *Door) ListTables(ctx context.Context, request *hengev1.ListTablesRequest) (*hengev1.ListTablesResponse, error) {
	response, err := d.core.Describe(ctx, &clusterv1.Request{Kind: &clusterv1.Request_ListTables{ListTables: request}})
	return response.GetTables(), err
}

// AlterTable implements SchemaService.
func (d *Door) AlterTable(ctx context.Context, request *hengev1.AlterTableRequest) (*hengev1.AlterTableResponse, error) {
	response, err := d.core.Change(ctx, &clusterv1.Request{Kind: &clusterv1.Request_AlterTable{AlterTable: request}})
	return &hengev1.AlterTableResponse{Table: definitionIn(response)}, err
}

// DropTable implements SchemaService.
func (d *Door) DropTable(ctx context.Context, request *hengev1.DropTableRequest) (*hengev1.DropTableResponse, error) {
	_, err := d.core.Change(ctx, &clusterv1.Request{Kind: &clusterv1.Request_DropTable{DropTable: request}})
	return &hengev1.DropTableResponse{}, err
}

// TruncateTable implements SchemaService.
func (d *Door) TruncateTable(ctx context.Context, request *hengev1.TruncateTableRequest) (*hengev1.TruncateTableResponse, error) {
	_, err := d.core.Change(ctx, &clusterv1.Request{Kind: &clusterv1.Request_TruncateTable{TruncateTable: request}})
	return &hengev1.TruncateTableResponse{}, err
}

// CreateIndex implements SchemaService.
func (d *Door) CreateIndex(ctx context.Context, request *hengev1.CreateIndexRequest) (*hengev1.CreateIndexResponse, error) {
	var t translation
	create := &clusterv1.CreateIndex{Keyspace: request.Keyspace, Table: request.Table, Index: request.Index, Filter: t.optionalCondition(request.Index.GetWhere())}
	if t.err != nil {
		return nil, t.err
	}
	response, err := d.core.Change(ctx, &clusterv1.Request{Kind: &clusterv1.Request_CreateIndex{CreateIndex: create}})
	return &hengev1.CreateIndexResponse{Table: definitionIn(response)}, err
}

// DropIndex implements SchemaService.
func (d *Door) DropIndex(ctx context.Context, request *hengev1.DropIndexRequest) (*hengev1.DropIndexResponse, error) {
	_, err := d.core.Change(ctx, &clusterv1.Request{Kind: &clusterv1.Request_DropIndex{DropIndex: request}})
	return &hengev1.DropIndexResponse{}, err
}

func definitionIn(response *clusterv1.Response) *hengev1.Table {
	return response.GetTable().GetDescription()
}
