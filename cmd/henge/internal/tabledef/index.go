package tabledef

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/value"
)

// Index returns the table's index or view of that name.
func (t *Table) Index(name string) (*hengev1.Index, error) {
	var names []string
	for _, index := range t.GetIndexes() {
		if index.GetName() == name {
			return index, nil
		}
		names = append(names, index.GetName())
	}
	return nil, fault.New(fault.IndexNotFound, "table %s has no index %.80q; it has %s", t.GetName(), name, List(names))
}

// Seen returns a table or a view as a read sees it that names an index, or none. With wholeRows it has all the
// table's columns, and otherwise those that the index or view holds.
func (t *Table) Seen(ctx context.Context, service hengev1.SchemaServiceClient, index string, wholeRows bool) (*Table, error) {
	switch view := t.GetViewOf() != ""; {
	case view && index != "":
		return nil, fmt.Errorf("%s is a view, which has no indexes; name its table %s", t.GetName(), t.GetViewOf())
	case index != "":
		return t.through(index, wholeRows)
	case !view || !wholeRows:
		return t, nil
	}
	base, err := Describe(ctx, service, t.GetKeyspace(), t.GetViewOf())
	if err != nil {
		return nil, err
	}
	return base.through(t.GetName(), true)
}

// through keys the table by an index, and then by the rest of its own key.
func (t *Table) through(name string, wholeRows bool) (*Table, error) {
	index, err := t.Index(name)
	if err != nil {
		return nil, err
	}
	seen := &hengev1.Table{Keyspace: t.GetKeyspace(), Name: t.GetName(), Open: t.GetOpen(), Mode: t.GetMode(), ViewOf: t.GetName()}
	declare := func(name, typeName string) (isNew bool) {
		if isNew = !slices.ContainsFunc(seen.Columns, func(c *hengev1.Column) bool { return c.GetName() == name }); isNew {
			seen.Columns = append(seen.Columns, &hengev1.Column{Name: name, Type: typeName})
		}
		return isNew
	}
	partitionKey := index.GetPartitionKey()
	if len(partitionKey) == 0 {
		partitionKey = t.ownKey()[:len(t.GetPartitionKey())]
	}
	for i, key := range slices.Concat(partitionKey, index.GetSortKey(), t.ownKey()) {
		columns, err := t.columnsOf(key)
		if err != nil {
			return nil, InColumn(key.GetColumn(), err)
		}
		for _, column := range columns {
			switch {
			case !declare(column.GetName(), column.GetType()):
			case i < len(partitionKey):
				seen.PartitionKey = append(seen.PartitionKey, column.GetName())
			default:
				seen.ClusteringKey = append(seen.ClusteringKey, &hengev1.ClusteringColumn{Name: column.GetName(), Descending: key.GetDescending()})
			}
		}
	}
	for _, column := range t.GetColumns() {
		projected := index.GetProjection() == hengev1.Projection_PROJECTION_ALL || slices.Contains(index.GetColumns(), column.GetName())
		if wholeRows || projected && !column.GetIsStatic() {
			declare(column.GetName(), column.GetType())
		}
	}
	return New(seen)
}

func (t *Table) ownKey() (keys []*hengev1.IndexKey) {
	for _, name := range t.GetPartitionKey() {
		keys = append(keys, &hengev1.IndexKey{Column: name})
	}
	for _, column := range t.GetClusteringKey() {
		keys = append(keys, &hengev1.IndexKey{Column: column.GetName(), Descending: column.GetDescending()})
	}
	return keys
}

// columnsOf returns what the rows of an index call one of its keys: two columns for a map's entries, and otherwise one.
func (t *Table) columnsOf(key *hengev1.IndexKey) (columns []*hengev1.Column, _ error) {
	of, err := value.ParseType(cmp.Or(key.GetType(), t.types[key.GetColumn()].String()))
	part := key.GetPart()
	if err != nil || part != hengev1.Part_PART_UNSPECIFIED && !of.Collection() {
		return nil, cmp.Or(err, fmt.Errorf("a %s has no parts to index", of))
	}
	add := func(format string, of value.Type) {
		of = of.Whole()
		columns = append(columns, &hengev1.Column{Name: fmt.Sprintf(format, key.GetColumn()), Type: of.String()})
	}
	if part == hengev1.Part_PART_UNSPECIFIED {
		add("%s", of)
	}
	if part == hengev1.Part_PART_KEYS || part == hengev1.Part_PART_ENTRIES {
		add("keys(%s)", of.Elements[0])
	}
	if part == hengev1.Part_PART_VALUES || part == hengev1.Part_PART_ENTRIES {
		add("values(%s)", of.Elements[len(of.Elements)-1])
	}
	return columns, nil
}

// Declaring returns the table as if it declared the attributes to which an index's keys give a type.
func (t *Table) Declaring(index *hengev1.Index) (*Table, error) {
	definition := proto.CloneOf(t.Table)
	for _, key := range slices.Concat(index.GetPartitionKey(), index.GetSortKey()) {
		if !t.Declares(key.GetColumn()) {
			definition.Columns = append(definition.Columns, &hengev1.Column{Name: key.GetColumn(), Type: key.GetType()})
		}
	}
	return New(definition)
}
