// Package keyschema sees a table, or one of its indexes, as DynamoDB does: as a partition key and a sort key
// of strings, numbers and binaries. It checks keys and items against that.
package keyschema

import (
	"slices"

	"github.com/hengedb/henge/pkg/dynamojson"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/refusal"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/shape"
)

// Schema is the key of a table or, if Index is set, of that.
type Schema struct {
	Table           *schema.Table
	Index           *schema.Index
	Partition, Sort []*schema.Column
}

// Of says why a table is not one that DynamoDB could have, if it is not.
func Of(t *schema.Table) (Schema, error) {
	s := Schema{Table: t, Partition: t.Partition, Sort: t.Clustering}
	var why string
	switch {
	case t.IndexOf != nil:
		why = "it is a view"
	case !t.Ordered():
		why = "it is tunable"
	case len(s.Partition) > 1 || len(s.Sort) > 1:
		why = "its partition key or its sort key has several columns"
	case t.HasStatics:
		why = "it has static columns"
	case !s.scalar():
		why = "its key is not of text, numbers and blobs"
	case shape.NameConstraint(t.Definition.Name) != "":
		why = "its name is shorter than 3 characters"
	default:
		return s, nil
	}
	return s, refusal.Invalid("Table %s cannot be used through the DynamoDB API, since %s; use Henge's own API", t.Definition.Name, why)
}

// scalar reports whether each value of the key is shown as one that finds it again.
func (s Schema) scalar() bool {
	other := func(column *schema.Column) bool {
		kind := column.Type.Kind
		return kind != value.Text && kind != value.Blob && (kind < value.Number || kind > value.Varint)
	}
	return !slices.ContainsFunc(s.Partition, other) && !slices.ContainsFunc(s.Sort, other)
}

// Indexes returns those of the table that DynamoDB could have.
func (s Schema) Indexes() (indexes []Schema) {
	for _, ix := range s.Table.Indexes {
		through := Schema{s.Table, ix, ix.Entries.Partition, ix.Entries.Clustering[:min(len(ix.Definition.SortKey), len(ix.Entries.Clustering))]}
		plain := !slices.ContainsFunc(ix.Keys, func(key *schema.IndexKey) bool { return !key.Whole() })
		for _, key := range ix.Definition.SortKey {
			plain = plain && key.Descending == ix.Definition.SortKey[0].Descending
		}
		if plain && !ix.View() && !ix.Definition.InScanOrder && through.scalar() {
			indexes = append(indexes, through)
		}
	}
	return indexes
}

// Through returns the schema of the index of that name or, without one, the table's.
func (s Schema) Through(index string) (Schema, error) {
	if index == "" {
		return s, nil
	}
	for _, through := range s.Indexes() {
		if through.Index.Name() == index {
			return through, nil
		}
	}
	return s, refusal.Invalid("The table does not have the specified index: %.255s", index)
}

// Global reports whether it is the schema of a global index.
func (s Schema) Global() bool { return s.Index != nil && s.Index.Global() }

// Columns returns those of the partition key, and then of the sort key.
func (s Schema) Columns() []*schema.Column { return slices.Concat(s.Partition, s.Sort) }

// Has reports whether an attribute is in the key.
func (s Schema) Has(name string) bool {
	named := func(column *schema.Column) bool { return column.Name == name }
	return slices.ContainsFunc(s.Partition, named) || slices.ContainsFunc(s.Sort, named)
}

// rows is the table in whose order the schema's items are kept.
func (s Schema) rows() *schema.Table {
	if s.Index != nil {
		return s.Index.Entries
	}
	return s.Table
}

// TypeOf returns the type of a key's attribute.
func TypeOf(column *schema.Column) dynamojson.Type { return dynamojson.TypeOfKind(column.Type.Kind) }
