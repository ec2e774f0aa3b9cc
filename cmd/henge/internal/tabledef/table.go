// Package tabledef is a table's definition in the form that clients need to read and print its rows.
package tabledef

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/value"
)

// Table is a definition with its types parsed.
type Table struct {
	*hengev1.Table
	// Key names the partition key's columns, then the clustering columns.
	Key   []string
	types map[string]value.Type
}

// New parses a definition.
func New(definition *hengev1.Table) (*Table, error) {
	t := &Table{Table: definition, Key: slices.Clone(definition.GetPartitionKey()), types: map[string]value.Type{}}
	for _, column := range definition.GetClusteringKey() {
		t.Key = append(t.Key, column.GetName())
	}
	for _, column := range definition.GetColumns() {
		parsed, err := value.ParseType(column.GetType())
		if err != nil {
			return nil, InColumn(column.GetName(), err)
		}
		t.types[column.GetName()] = parsed
	}
	return t, nil
}

// Describe fetches a table's definition.
func Describe(ctx context.Context, service hengev1.SchemaServiceClient, keyspace, name string) (*Table, error) {
	described, err := service.DescribeTable(ctx, &hengev1.DescribeTableRequest{Keyspace: keyspace, Table: name})
	if err != nil {
		return nil, err
	}
	return New(described.GetTable())
}

// Sort names the clustering columns.
func (t *Table) Sort() []string { return t.Key[len(t.GetPartitionKey()):] }

// Declares reports whether the column is in the definition.
func (t *Table) Declares(column string) bool {
	_, declared := t.types[column]
	return declared
}

// TypeOf returns a column's type, which is any for an undeclared attribute of an open table.
func (t *Table) TypeOf(column string) (value.Type, error) {
	declared, ok := t.types[column]
	if !ok && !t.GetOpen() {
		return declared, fault.New(fault.UnknownColumn, "table %s has no column %.80q; it has %s", t.GetName(), column, List(t.Declared()))
	}
	return declared, nil
}

// Declared names the declared columns, in order.
func (t *Table) Declared() []string {
	names := make([]string, len(t.GetColumns()))
	for i, column := range t.GetColumns() {
		names[i] = column.GetName()
	}
	return names
}

// InColumn says which column an error is about.
func InColumn(name string, err error) error {
	return fmt.Errorf("column %.80q: %w", name, err)
}

// List quotes the first few of some names for a message.
func List(names []string) string {
	const most = 20
	if len(names) == 0 {
		return "none"
	}
	quoted := make([]string, 0, most+1)
	for _, name := range names[:min(len(names), most)] {
		quoted = append(quoted, fmt.Sprintf("%.80q", name))
	}
	if len(names) > most {
		quoted = append(quoted, "and "+strconv.Itoa(len(names)-most)+" more")
	}
	return strings.Join(quoted, ", ")
}
