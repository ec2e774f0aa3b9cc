package schema

import (
	"cmp"
	"regexp"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/pkg/value"
)

// maxDefinitionBytes keeps a table well within what etcd takes in one request.
const maxDefinitionBytes = 1 << 20

var tableName = regexp.MustCompile(`^[A-Za-z0-9_.-]{1,255}$`)

// Define checks a new table's definition and returns its stored form, without ids, a version, settings or indexes.
func Define(definition *hengev1.Table) (*clusterv1.Table, error) {
	switch {
	case !tableName.MatchString(definition.GetName()):
		return nil, fault.New(fault.InvalidRequest, "a table's name is 1 to 255 letters, digits and _-. characters, not %.80q", definition.GetName())
	case len(definition.PartitionKey) == 0:
		return nil, fault.New(fault.InvalidRequest, "a table needs a partition key of one column or more")
	case len(definition.PartitionKey)+len(definition.ClusteringKey) > limits.KeyColumns:
		return nil, fault.New(fault.LimitExceeded, "a primary key has at most %d columns", limits.KeyColumns)
	}
	if err := cmp.Or(CheckMode(definition.Mode), CheckTTL(definition.DefaultTtlSeconds)); err != nil {
		return nil, err
	}
	stored := &clusterv1.Table{Definition: proto.CloneOf(definition)}
	stored.Definition.Columns, stored.Definition.Capacity, stored.Definition.Indexes, stored.Definition.ViewOf = nil, nil, nil, ""
	stored.Definition.Stream, stored.Definition.Expiry, stored.Definition.Cache, stored.Definition.Restoring = nil, nil, nil, false
	return withColumns(stored, definition.Columns, false)
}

// CheckMode refuses a mode that does not exist.
func CheckMode(mode hengev1.Mode) error {
	if _, ok := hengev1.Mode_name[int32(mode)]; !ok {
		return fault.New(fault.InvalidRequest, "mode %d is unknown; use ordered or tunable", mode)
	}
	return nil
}

// CheckTTL refuses a time to live that is past the limit.
func CheckTTL(seconds uint32) error {
	if time.Duration(seconds)*time.Second > limits.TTL {
		return fault.New(fault.LimitExceeded, "a TTL is at most %d seconds, which is 20 years; use 0 for none", limits.TTL/time.Second)
	}
	return nil
}

// Alter returns the table's stored form with some columns dropped, and then some added.
func (t *Table) Alter(drop []string, add []*hengev1.Column) (*clusterv1.Table, error) {
	stored := proto.CloneOf(t.Table)
	if stored.Generations == nil {
		stored.Generations = map[string]uint32{}
	}
	for _, name := range drop {
		switch column := t.byName[name]; {
		case column == nil:
			return nil, fault.New(fault.UnknownColumn, "table %s has no declared column %.80q", t.FullName(), name)
		case column.Role == Key:
			return nil, fault.New(fault.InvalidRequest, "column %q is part of the key, so it cannot be dropped", name)
		case t.userOf(name) != "":
			return nil, fault.New(fault.InvalidRequest, "column %q is used by %s; drop that first", name, t.userOf(name))
		case column.Cell[0] == cellByName:
			stored.Generations[name] = t.Generations[name] + 1
		}
		delete(stored.ColumnIds, name)
		stored.Definition.Columns = slices.DeleteFunc(stored.Definition.Columns, func(c *hengev1.Column) bool { return c.Name == name })
	}
	// Rows of an open table may already hold a new column, by name and whole.
	return withColumns(stored, add, t.Definition.Open)
}

func withColumns(stored *clusterv1.Table, add []*hengev1.Column, heldByName bool) (*clusterv1.Table, error) {
	definition := stored.Definition
	if len(definition.Columns)+len(add) > limits.Columns {
		return nil, fault.New(fault.LimitExceeded, "a table declares at most %d columns; an open table takes more as attributes", limits.Columns)
	}
	if stored.ColumnIds == nil {
		stored.ColumnIds = map[string]uint32{}
	}
	for _, column := range add {
		columnType, err := value.ParseType(column.GetType())
		switch {
		case err != nil:
			return nil, (&Column{Name: column.GetName()}).Blame(err)
		case column.IsStatic && len(definition.ClusteringKey) == 0:
			return nil, fault.New(fault.InvalidRequest, "static column %.80q needs a table with clustering columns", column.Name)
		case column.IsStatic && heldByName:
			return nil, fault.New(fault.InvalidRequest, "static column %.80q cannot be added to an open table, whose rows may each have that attribute", column.Name)
		case heldByName:
			columnType = columnType.Whole()
		default:
			stored.LastColumnId++
			stored.ColumnIds[column.Name] = stored.LastColumnId
		}
		definition.Columns = append(definition.Columns, &hengev1.Column{Name: column.Name, Type: columnType.String(), IsStatic: column.IsStatic})
	}
	return stored, Check(stored)
}

// Check reports why a table's stored form cannot be used.
func Check(stored *clusterv1.Table) error {
	if stored.SizeVT() > maxDefinitionBytes {
		return fault.New(fault.LimitExceeded, "a table's definition is at most %d bytes", maxDefinitionBytes)
	}
	_, err := Compile(stored)
	return cmp.Or(err, checkTags(stored.Definition.Tags))
}

// Describe returns a table as users see it, given the capacity that goes with each id.
func Describe(stored *clusterv1.Table, capacityOf func(id uint64) *hengev1.Capacity) *hengev1.Table {
	description := proto.CloneOf(stored.Definition)
	description.Capacity = capacityOf(stored.Id)
	for _, ix := range stored.Indexes {
		described := proto.CloneOf(ix.Definition)
		described.Capacity = capacityOf(ix.Id)
		description.Indexes = append(description.Indexes, described)
	}
	return description
}
