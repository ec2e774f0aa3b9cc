// Package layout is a table as CQL sees it, whichever door made it.
package layout

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/cqltype"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/refusal"
)

// Role is a column's part in its table. SELECT * has them in this order.
type Role int

// The roles.
const (
	PartitionKey Role = iota
	Clustering
	Static
	Regular
)

// Column is immutable.
type Column struct {
	Name string
	// Type has decimal in place of number, and text, which holds JSON, in place of any.
	Type value.Type
	Role Role
	// Position is the one in the partition key or the clustering key.
	Position   int
	Descending bool
	// Stored is nil for Table.Attributes.
	Stored *schema.Column
}

// InKey reports whether it is part of the primary key.
func (c *Column) InKey() bool { return c.Role <= Clustering }

// Elementwise reports whether it is a collection or user type that is not frozen.
func (c *Column) Elementwise() bool { return c.Type.Divisible() && !c.Type.Frozen }

// Table is one version of a table or view. It is immutable.
type Table struct {
	Keyspace, Name string
	Stored         *schema.Table
	// Columns are those of SELECT *, and begin with the next two.
	Columns, Partition, Clustering []*Column
	// Attributes, in an open table, is a map of those that are not declared.
	Attributes *Column
	Indexes    []*Index

	byName map[string]*Column
}

// Of takes a table, or the entries of a view.
func Of(stored *schema.Table) *Table {
	d := stored.Definition
	t := &Table{Keyspace: d.Keyspace, Name: d.Name, Stored: stored, byName: make(map[string]*Column, len(d.Columns))}
	for _, declared := range d.Columns {
		column, _ := stored.Column(declared.Name)
		if column.Role != schema.Key && t.View() && !stored.IndexOf.Holds(column) {
			continue
		}
		c := &Column{Name: column.Name, Type: ShownType(column.Type), Role: Regular, Stored: column}
		if i := slices.Index(stored.Partition, column); i >= 0 {
			c.Role, c.Position = PartitionKey, i
		} else if i := slices.Index(stored.Clustering, column); i >= 0 {
			c.Role, c.Position, c.Descending = Clustering, i, d.ClusteringKey[i].Descending
		} else if column.Role == schema.Static {
			c.Role = Static
		}
		t.add(c)
	}
	if d.Open {
		t.Attributes = &Column{Name: "attributes", Type: cqltype.Of(value.Map, cqltype.Text, cqltype.Text), Role: Regular}
		for t.byName[t.Attributes.Name] != nil {
			t.Attributes.Name += "_"
		}
		t.add(t.Attributes)
	}
	// Cassandra compares the first byte of names as signed.
	slices.SortFunc(t.Columns, func(a, b *Column) int {
		return cmp.Or(cmp.Compare(a.Role, b.Role), cmp.Compare(a.Position, b.Position), cmp.Compare(int8(a.Name[0]), int8(b.Name[0])), strings.Compare(a.Name, b.Name))
	})
	partition, key := len(stored.Partition), len(stored.Partition)+len(stored.Clustering)
	t.Partition, t.Clustering, t.Indexes = t.Columns[:partition:partition], t.Columns[partition:key:key], indexesOf(t)
	return t
}

func (t *Table) add(c *Column) { t.Columns, t.byName[c.Name] = append(t.Columns, c), c }

// View reports whether it is a materialized view.
func (t *Table) View() bool { return t.Stored.IndexOf != nil }

// Key returns the columns of the primary key.
func (t *Table) Key() []*Column { return t.Columns[:len(t.Partition)+len(t.Clustering)] }

// Counters reports whether it has any.
func (t *Table) Counters() bool {
	return slices.ContainsFunc(t.Columns, func(c *Column) bool { return c.Type.Counter })
}

// Column returns the one of that name. In an open table any other name is that of an attribute.
func (t *Table) Column(name string) (*Column, error) {
	if c := t.byName[name]; c != nil {
		return c, nil
	}
	if t.Attributes == nil {
		return nil, refusal.Invalid("Undefined column name %.255s in table %s.%s", name, t.Keyspace, t.Name)
	}
	stored, err := t.Stored.Column(name)
	if err != nil {
		return nil, err
	}
	return &Column{Name: name, Type: ShownType(stored.Type), Role: Regular, Stored: stored}, nil
}

// Get returns what CQL sees of a row's column, which may be absent.
func (t *Table) Get(row schema.Row, c *Column) value.Value {
	if c.Stored != nil {
		return Show(c.Stored.Type, row.Get(c.Name))
	}
	var attributes []value.Entry
	for _, field := range row {
		if declared := t.byName[field.Name]; declared == nil || declared == c {
			attributes = append(attributes, value.Entry{Key: cqltype.NewText(field.Name), Value: Show(value.Type{}, field.Value)})
		}
	}
	if attributes == nil {
		return nil
	}
	all, _ := value.NewMap(attributes...) // A row has each name once.
	return all
}
