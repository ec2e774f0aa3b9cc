package api

import (
	"context"

	"github.com/hengedb/henge/cmd/henge/internal/tabledef"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
)

// named is the part of a request that names a table or a view.
type named struct{ Keyspace, Table string }

func (n named) describe(ctx context.Context, c *Call) (*tabledef.Table, error) {
	return tabledef.Describe(ctx, c.DB.Schema(), n.Keyspace, n.Table)
}

type keyspace struct {
	Name   string   `json:"name"`
	Tables []string `json:"tables"`
	Views  []string `json:"views"`
}

func tables(ctx context.Context, c *Call, _ struct{}) ([]keyspace, error) {
	listed, err := c.DB.Schema().ListKeyspaces(ctx, &hengev1.ListKeyspacesRequest{})
	all := []keyspace{}
	if fault.Is(err, fault.PermissionDenied) { // A user without any grant sees nothing.
		return all, nil
	}
	for _, k := range listed.GetKeyspaces() {
		names, err := c.DB.Schema().ListTables(ctx, &hengev1.ListTablesRequest{Keyspace: k.GetName()})
		if err != nil && !fault.Is(err, fault.KeyspaceNotFound) {
			return nil, err
		}
		all = append(all, keyspace{k.GetName(), append([]string{}, names.GetTables()...), append([]string{}, names.GetViews()...)})
	}
	return all, err
}

type column struct {
	Name string `json:"name"`
	Type string `json:"type"`
	Key  bool   `json:"key"`
}

// source is a way to read a table: by its own key, or by an index's.
type source struct {
	Index     string   `json:"index"`
	Building  bool     `json:"building"`
	Partition []column `json:"partition"`
	Sort      []column `json:"sort"`
}

type description struct {
	Keyspace string `json:"keyspace"`
	Table    string `json:"table"`
	Mode     string `json:"mode"`
	ViewOf   string `json:"viewOf"`
	// Sources has the table's own first.
	Sources []source `json:"sources"`
}

func describe(ctx context.Context, c *Call, in named) (*description, error) {
	table, err := in.describe(ctx, c)
	if err != nil {
		return nil, err
	}
	d := &description{table.GetKeyspace(), table.GetName(), tabledef.ModeName(table.GetMode()), table.GetViewOf(), []source{sourceOf(table, nil)}}
	for _, index := range table.GetIndexes() {
		if index.GetKind() == hengev1.IndexKind_INDEX_KIND_VIEW {
			continue
		}
		seen, err := table.Seen(ctx, c.DB.Schema(), index.GetName(), false)
		if err != nil {
			return nil, err
		}
		d.Sources = append(d.Sources, sourceOf(seen, index))
	}
	return d, nil
}

func sourceOf(seen *tabledef.Table, index *hengev1.Index) source {
	s := source{Index: index.GetName(), Building: index.GetStatus().GetBuilding(), Partition: keyColumns(seen, seen.GetPartitionKey()), Sort: []column{}}
	// An index of a tunable table finds rows by equality alone.
	if index == nil || seen.GetMode() != hengev1.Mode_MODE_TUNABLE {
		s.Sort = keyColumns(seen, seen.Sort())
	}
	return s
}

func keyColumns(table *tabledef.Table, names []string) []column {
	columns := []column{}
	for _, name := range names {
		t, _ := table.TypeOf(name) // A key is declared.
		columns = append(columns, column{name, t.String(), true})
	}
	return columns
}
