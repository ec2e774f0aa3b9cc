package keyschema

import (
	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/dynamojson"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/refusal"
)

const partitionBytes, sortBytes = 2048, 1024

// Mismatch is an item or a key that lacks an attribute of the key, or has it with another type. Unlike other
// refusals, it cancels a transaction.
type Mismatch struct{ error }

func (m Mismatch) Unwrap() error { return m.error }

var errMismatch error = Mismatch{refusal.Invalid("The provided key element does not match the schema")}

// CheckKey refuses anything but the attributes that identify one item: the table's key, with that of the index if
// the schema is an index's.
func (s Schema) CheckKey(key schema.Row) error {
	rows := s.rows()
	if len(key) != len(rows.Partition)+len(rows.Clustering) {
		return errMismatch
	}
	for _, columns := range [][]*schema.Column{rows.Partition, rows.Clustering} {
		for _, column := range columns {
			if v := key.Get(column.Name); v == nil || dynamojson.TypeOf(v) != TypeOf(column) {
				return errMismatch
			}
		}
	}
	return s.checkValues(key)
}

// CheckItem refuses an item whose attributes cannot be the table's key, or that of an index.
func (s Schema) CheckItem(item schema.Row) error {
	for _, columns := range [][]*schema.Column{s.Partition, s.Sort} {
		for _, column := range columns {
			switch v := item.Get(column.Name); {
			case v == nil:
				return Mismatch{refusal.Parameter("Missing the key %s in the item", column.Name)}
			case dynamojson.TypeOf(v) != TypeOf(column):
				return Mismatch{refusal.Parameter("Type mismatch for key %s expected: %s actual: %s", column.Name, TypeOf(column), dynamojson.TypeOf(v))}
			}
		}
	}
	if err := s.checkValues(item); err != nil {
		return err
	}
	return s.checkIndexKeys(item)
}

// CheckChanges is CheckItem for an update. Storage checks the index keys that it computes.
func (s Schema) CheckChanges(changes []*clusterv1.Change) error {
	var set schema.Row
	for _, change := range changes {
		if s.Has(change.Column) {
			return refusal.Parameter("Cannot update attribute %s. This attribute is part of the key", change.Column)
		}
		if v := change.Operand.GetValue(); v != nil && len(change.Path) == 0 && change.Action != hengev1.Action_ACTION_DISCARD {
			set = append(set, schema.Field{Name: change.Column, Value: v})
		}
	}
	return s.checkIndexKeys(set)
}

func (s Schema) checkIndexKeys(attributes schema.Row) error {
	for _, index := range s.Indexes() {
		for _, column := range index.Columns() {
			if v := attributes.Get(column.Name); v != nil && dynamojson.TypeOf(v) != TypeOf(column) {
				return Mismatch{refusal.Parameter("Type mismatch for Index Key %s Expected: %s Actual: %s IndexName: %s", column.Name, TypeOf(column), dynamojson.TypeOf(v), index.Index.Name())}
			}
		}
		if err := index.checkValues(attributes); err != nil {
			return err
		}
	}
	return nil
}

// checkValues refuses those of the key's attributes that are empty or too large.
func (s Schema) checkValues(attributes schema.Row) error {
	var sizes [2]int
	for i, columns := range [][]*schema.Column{s.Partition, s.Sort} {
		for _, column := range columns {
			v := attributes.Get(column.Name)
			if sizes[i] += v.Size(); v != nil && v.Size() == 0 {
				return s.empty(column.Name, v)
			}
		}
	}
	switch {
	case s.Index != nil && (sizes[0] > partitionBytes || sizes[1] > sortBytes):
		return refusal.Parameter("Size limit exceeded for Index Key; a partition key takes at most %d bytes and a sort key %d. IndexName: %s", partitionBytes, sortBytes, s.Index.Name())
	case sizes[0] > partitionBytes:
		return refusal.Parameter("Size of hashkey has exceeded the maximum size limit of%d bytes", partitionBytes)
	case sizes[1] > sortBytes:
		return refusal.Parameter("Aggregated size of all range keys has exceeded the size limit of %d bytes", sortBytes)
	default:
		return nil
	}
}

func (s Schema) empty(name string, v value.Value) error {
	const begin = "One or more parameter values are not valid. "
	cannot := "The AttributeValue for a key attribute cannot contain an empty string value."
	if v.Kind() == value.Blob {
		cannot = "The AttributeValue for a key attribute cannot contain an empty binary value."
	}
	if s.Index == nil {
		return refusal.Invalid(begin+"%s Key: %s", cannot, name)
	}
	return refusal.Invalid(begin+"A value specified for a secondary index key is not supported. %s IndexName: %s, IndexKey: %s", cannot, s.Index.Name(), name)
}

// KeyOf returns an item's key, in the order of Columns.
func (s Schema) KeyOf(item schema.Row) (key schema.Row) {
	for _, column := range s.Columns() {
		key = append(key, schema.Field{Name: column.Name, Value: item.Get(column.Name)})
	}
	return key
}

// Identity returns text that is the same only for the same key of the same table. The key's attributes must be
// in one order.
func Identity(table string, key schema.Row) string {
	return table + "/" + string(dynamojson.MapOf(key))
}
