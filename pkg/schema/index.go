package schema

import (
	"bytes"
	"slices"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/keys"
)

// Index is an index or a view of one version of a table. It is immutable.
type Index struct {
	*clusterv1.Index
	Base *Table
	// Keys are those of its partition key, and then of its sort key.
	Keys []*IndexKey
	// Entries is the table that holds it, if Base is ordered. Its key is the index's, and then the rest of
	// Base's. Its other columns are Base's, under the same cell names, whether or not they are projected.
	Entries *Table

	// projected has the cell names of the definition's columns.
	projected [][]byte
}

// TokenColumn is the last of the sort key of an index that is in scan order.
const TokenColumn = "token()"

// Name is unique among its table's indexes.
func (ix *Index) Name() string { return ix.Definition.Name }

// FullName is for messages, traces and budgets.
func (ix *Index) FullName() string { return ix.Base.FullName() + "/" + ix.Name() }

// Global reports whether its entries are partitioned by its own key, and so follow the change log.
func (ix *Index) Global() bool { return ix.Definition.Kind != hengev1.IndexKind_INDEX_KIND_LOCAL }

// View reports whether it is read by its own name.
func (ix *Index) View() bool { return ix.Definition.Kind == hengev1.IndexKind_INDEX_KIND_VIEW }

// Building reports whether some rows may not be in it yet.
func (ix *Index) Building() bool { return ix.Definition.Status.GetBuilding() }

// Created returns the first version of its table that had it.
func (ix *Index) Created() uint64 {
	_, _, revision := keys.SplitTableID(ix.Id)
	return revision
}

// Projects reports whether entries hold a row's cells of that name. What is in their key, they do not.
func (ix *Index) Projects(cell []byte) bool {
	if column := ix.Entries.byCell[string(cell)]; len(cell) == 0 || column != nil && column.Role == Key {
		return false
	}
	return ix.Definition.Projection == hengev1.Projection_PROJECTION_ALL || slices.ContainsFunc(ix.projected, func(name []byte) bool { return bytes.Equal(name, cell) })
}

// Holds reports whether a column of Entries can be read without its table.
func (ix *Index) Holds(column *Column) bool {
	base := ix.Base.byName[column.Name]
	return column.Role == Key || ix.Projects(column.Cell) && (base == nil || base.Role != Static)
}

// Index returns the table's index of that name.
func (t *Table) Index(name string) (*Index, error) {
	if i := slices.IndexFunc(t.Indexes, func(ix *Index) bool { return ix.Name() == name }); i >= 0 {
		return t.Indexes[i], nil
	}
	return nil, fault.New(fault.IndexNotFound, "table %s has no index %.80q; see `henge table describe`", t.FullName(), name)
}

// IndexByID returns the table's index with that id, or nil.
func (t *Table) IndexByID(id uint64) *Index {
	if i := slices.IndexFunc(t.Indexes, func(ix *Index) bool { return ix.Id == id }); i >= 0 {
		return t.Indexes[i]
	}
	return nil
}

// HasGlobalIndex reports whether any of its indexes is Global.
func (t *Table) HasGlobalIndex() bool { return slices.ContainsFunc(t.Indexes, (*Index).Global) }

// Logs reports whether the table's changes go into the change log.
func (t *Table) Logs() bool { return t.StreamId != 0 || t.HasGlobalIndex() }

// userOf names what depends on a column, if anything does.
func (t *Table) userOf(column string) string {
	if t.Definition.GetExpiry().GetColumn() == column {
		return "the table's expiry"
	}
	for _, ix := range t.Indexes {
		inKey := slices.ContainsFunc(ix.Keys, func(k *IndexKey) bool { return k.Source.Name == column })
		if inKey || slices.Contains(ix.Definition.Columns, column) || slices.Contains(ColumnsIn(ix.Filter), column) {
			return "index " + ix.Name()
		}
	}
	return ""
}

// ColumnsIn returns the columns that an expression, which may be nil, names.
func ColumnsIn(e *clusterv1.Expression) (names []string) {
	if e.GetOp() == clusterv1.Op_OP_COLUMN {
		return []string{e.Column}
	}
	for _, arg := range e.GetArgs() {
		names = append(names, ColumnsIn(arg)...)
	}
	return names
}
