package schema

import (
	"slices"

	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/pkg/value"
)

// Place is a partition, and as many of the leading clustering columns as a request gave.
type Place struct {
	table *Table
	// Head is the key of the partition's head.
	Head []byte
	// Key is the prefix of the keys of the rows at the place: the row's own, if it is Whole.
	Key        []byte
	Clustering []value.Value
}

// Locate returns the place that a row's key columns name. It ignores the row's other columns.
func (t *Table) Locate(row Row) (Place, error) {
	partition, err := keyValues(t.Partition, row)
	if err != nil {
		return Place{}, err
	}
	if len(partition) < len(t.Partition) {
		return Place{}, t.Partition[len(partition)].missing()
	}
	if len(partition) == 1 && partition[0].Empty() && t.IndexOf == nil {
		return Place{}, fault.New(fault.MissingKey, "partition key %q cannot be empty", t.Partition[0].Name)
	}
	clustering, err := keyValues(t.Clustering, row)
	if err != nil {
		return Place{}, err
	}
	return t.PlaceOf(partition, clustering), nil
}

// PlaceOf is Locate for values that are known to be of their columns' types.
func (t *Table) PlaceOf(partition, clustering []value.Value) Place {
	place := Place{table: t, Head: keys.Partition(t.Id, partition), Clustering: clustering}
	place.Key = keys.Rows(place.Head)
	for i, v := range clustering {
		place.Key = keys.AppendClustering(place.Key, v, t.descending[i])
	}
	return place
}

// LocateKey is Locate for a row that may hold nothing but key columns.
func (t *Table) LocateKey(key Row) (Place, error) {
	place, err := t.Locate(key)
	if err != nil {
		return Place{}, err
	}
	for _, field := range key {
		if column := t.byName[field.Name]; column == nil || column.Role != Key {
			return Place{}, fault.New(fault.InvalidRequest, "%.80q is not a key column of %s; leave it out of the key", field.Name, t.FullName())
		}
	}
	return place, nil
}

// keyValues returns the values that the row has for columns, which must be the leading ones.
func keyValues(columns []*Column, row Row) ([]value.Value, error) {
	values := make([]value.Value, 0, len(columns))
	size := 0
	for i, column := range columns {
		v := row.Get(column.Name)
		if v == nil {
			continue
		}
		if v.Kind() == value.Null || len(values) < i {
			return nil, columns[len(values)].missing()
		}
		v, err := column.Conform(v)
		if err != nil {
			return nil, err
		}
		if size += len(v.Bytes()); size > limits.KeyBytes {
			return nil, column.oversized()
		}
		values = append(values, v)
	}
	return values, nil
}

func (c *Column) missing() error {
	return fault.New(fault.MissingKey, "key column %q needs a value", c.Name)
}

func (c *Column) oversized() error {
	return fault.New(fault.LimitExceeded, "column %q takes its key past the limit of %d bytes", c.Name, limits.KeyBytes)
}

// Whole reports whether the place is one row.
func (p Place) Whole() bool { return len(p.Clustering) == len(p.table.Clustering) }

// RequireWhole names the first missing key column, if there is one.
func (p Place) RequireWhole() error {
	if p.Whole() {
		return nil
	}
	return p.table.Clustering[len(p.Clustering)].missing()
}

// ExactKey is what a row's record must hold for its clustering values to read back as written.
func (p Place) ExactKey() value.Value {
	if slices.ContainsFunc(p.Clustering, func(v value.Value) bool { return !v.SurvivesSortKey() }) {
		return value.NewTuple(p.Clustering...)
	}
	return nil
}
