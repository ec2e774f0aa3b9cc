// Package schema defines tables, and maps their named, typed columns onto stored keys and cells.
package schema

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/pkg/value"
)

// DefaultKeyspace is the keyspace of a request that names none.
const DefaultKeyspace = "main"

// SystemKeyspace holds Henge's own tables, which users may only read.
const SystemKeyspace = "system_henge"

// Table is one version of a table's definition, ready for use. It is immutable.
type Table struct {
	*clusterv1.Table
	Partition, Clustering []*Column

	// HasStatics is set if the table has a static column.
	HasStatics bool

	Indexes []*Index
	// IndexOf is set if the table holds the entries of an index.
	IndexOf *Index
	// ExpiresBy is the column that says when a row is to be deleted, or nil.
	ExpiresBy *Column

	descending []bool
	byName     map[string]*Column
	byCell     map[string]*Column
}

// Column is a declared column, or an attribute of an open table.
type Column struct {
	Name string
	Type value.Type
	Role Role
	// Cell is the name under which rows store the column.
	Cell []byte
}

// Role is a column's part in its table.
type Role int

// The roles.
const (
	Regular Role = iota
	Static
	Key
)

// The first byte of a cell name. An id follows, or a generation and the column's name.
const (
	cellByID   = 0x01
	cellByName = 0x02
)

// Compile checks a table's definition and prepares it for use.
func Compile(stored *clusterv1.Table) (*Table, error) {
	t := &Table{Table: stored, byName: map[string]*Column{}, byCell: map[string]*Column{}}
	definition := stored.GetDefinition()
	for _, declared := range definition.GetColumns() {
		if t.byName[declared.Name] != nil {
			return nil, fault.New(fault.AlreadyExists, "column %q is declared twice", declared.Name)
		}
		if len(declared.Name) > limits.NameBytes {
			return nil, fault.New(fault.LimitExceeded, "a column's name is at most %d bytes, but %.40q... has %d", limits.NameBytes, declared.Name, len(declared.Name))
		}
		column, err := t.attribute(declared.Name)
		if err != nil {
			return nil, err
		}
		if column.Type, err = value.ParseType(declared.Type); err != nil {
			return nil, column.Blame(err)
		}
		if id, ok := stored.ColumnIds[declared.Name]; ok {
			column.Cell = binary.AppendUvarint([]byte{cellByID}, uint64(id))
		}
		if column.Type.Counter && !t.Ordered() && t.Id != 0 {
			return nil, column.Blame(t.needsOrder("a counter"))
		}
		if declared.IsStatic {
			column.Role, t.HasStatics = Static, true
		}
		t.byName[column.Name], t.byCell[string(column.Cell)] = column, column
	}

	for _, name := range definition.GetPartitionKey() {
		column, err := t.claimForKey(name)
		if err != nil {
			return nil, err
		}
		t.Partition = append(t.Partition, column)
	}
	for _, clustering := range definition.GetClusteringKey() {
		column, err := t.claimForKey(clustering.Name)
		if err != nil {
			return nil, err
		}
		t.Clustering, t.descending = append(t.Clustering, column), append(t.descending, clustering.Descending)
	}
	return t, cmp.Or(t.compileIndexes(), t.compileSettings())
}

func (t *Table) claimForKey(name string) (*Column, error) {
	switch column := t.byName[name]; {
	case column == nil:
		return nil, fault.New(fault.InvalidRequest, "key column %.80q is not declared; add it to the columns, with a type", name)
	case column.Role != Regular:
		return nil, fault.New(fault.InvalidRequest, "key column %q cannot be static, or in the key twice", name)
	case column.Type.Holds(value.Any) || column.Type.Holds(value.Duration) || column.Type.Counter || column.Elementwise():
		return nil, fault.New(fault.InvalidRequest, "key column %q cannot be of type %s: a key needs a definite type with an order, and a collection must be frozen", name, column.Type)
	default:
		column.Role = Key
		return column, nil
	}
}

// FullName is the table's name with its keyspace's, for messages and traces.
func (t *Table) FullName() string {
	if t.IndexOf != nil {
		return t.IndexOf.FullName()
	}
	return t.Definition.Keyspace + "." + t.Definition.Name
}

// Ordered reports whether the table's rows change through Raft, rather than by last write wins.
func (t *Table) Ordered() bool { return t.Definition.Mode == hengev1.Mode_MODE_ORDERED }

// Column returns the column with that name, which in an open table need not be declared.
func (t *Table) Column(name string) (*Column, error) {
	if column := t.byName[name]; column != nil {
		return column, nil
	}
	if !t.Definition.Open {
		return nil, fault.New(fault.UnknownColumn, "table %s has no column %.80q; check the name, or add the column", t.FullName(), name)
	}
	return t.attribute(name)
}

func (t *Table) attribute(name string) (*Column, error) {
	if name == "" || !utf8.ValidString(name) {
		return nil, fault.New(fault.InvalidRequest, "a column needs a name, in UTF-8")
	}
	if len(name) > limits.AttributeNameBytes {
		return nil, fault.New(fault.LimitExceeded, "an attribute's name is at most %d bytes, but %.40q... has %d", limits.AttributeNameBytes, name, len(name))
	}
	cell := append(make([]byte, 0, 2+len(name)), cellByName)
	cell = append(binary.AppendUvarint(cell, uint64(t.Generations[name])), name...)
	return &Column{Name: name, Cell: cell}, nil
}

// StaticCells returns the cell names of the static columns, sorted.
func (t *Table) StaticCells() (cells [][]byte) {
	for _, column := range t.byName {
		if column.Role == Static {
			cells = append(cells, column.Cell)
		}
	}
	slices.SortFunc(cells, bytes.Compare)
	return cells
}

// Shows reports whether a stored cell counts: it is a row marker, or its column was not dropped.
func (t *Table) Shows(cell []byte) bool {
	if len(cell) == 0 || t.byCell[string(cell)] != nil {
		return true
	}
	if cell[0] != cellByName {
		return false
	}
	generation, name := splitAttribute(cell)
	return generation == uint64(t.Generations[string(name)])
}

func splitAttribute(cell []byte) (generation uint64, name []byte) {
	generation, size := binary.Uvarint(cell[1:])
	return generation, cell[1+size:]
}

// Elementwise reports whether each element or field of the column is a cell of its own.
func (c *Column) Elementwise() bool {
	return c.Type.Divisible() && !c.Type.Frozen
}

// Conform returns v as a value of the column's type.
func (c *Column) Conform(v value.Value) (value.Value, error) {
	v, err := c.Type.Conform(v)
	return v, c.Blame(err)
}

// Blame names the column in an error about it, which may be nil.
func (c *Column) Blame(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("column %.255q: %w", c.Name, err)
}
