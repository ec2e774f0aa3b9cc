package tables

import (
	"maps"
	"slices"
	"strings"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/refusal"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/shape"
)

// maxIncluded bounds the NonKeyAttributes of all of a table's indexes together.
const maxLocalIndexes, maxIncluded = 5, 100

var (
	kinds       = map[string]value.Kind{"S": value.Text, "N": value.Number, "B": value.Blob}
	projections = map[string]hengev1.Projection{
		"ALL": hengev1.Projection_PROJECTION_ALL, "KEYS_ONLY": hengev1.Projection_PROJECTION_KEYS_ONLY, "INCLUDE": hengev1.Projection_PROJECTION_COLUMNS,
	}
)

// attributes is a request's AttributeDefinitions, and which of them its keys have used.
type attributes struct {
	types map[string]string
	used  map[string]bool
}

func newAttributes(definitions []shape.AttributeDefinition) (*attributes, error) {
	a := &attributes{map[string]string{}, map[string]bool{}}
	for _, definition := range definitions {
		if a.types[definition.AttributeName] != "" {
			return nil, refusal.Parameter("Duplicate AttributeName in AttributeDefinitions: %s", definition.AttributeName)
		}
		a.types[definition.AttributeName] = definition.AttributeType
	}
	return a, nil
}

func listed[T any](names map[string]T) string {
	return strings.Join(slices.Sorted(maps.Keys(names)), ", ")
}

// key takes the most attributes that the partition key, and the sort key, may have.
func (a *attributes) key(elements []shape.KeySchemaElement, most int) (partition, sort []*hengev1.IndexKey, err error) {
	for i, element := range elements {
		name := element.AttributeName
		switch key := (&hengev1.IndexKey{Column: name, Type: kinds[a.types[name]].String()}); {
		case a.types[name] == "":
			return nil, nil, refusal.Parameter("Some index key attributes are not defined in AttributeDefinitions. Keys: [%s], AttributeDefinitions: [%.4096s]", name, listed(a.types))
		case slices.ContainsFunc(elements[:i], func(other shape.KeySchemaElement) bool { return other.AttributeName == name }):
			return nil, nil, refusal.Invalid("Both the Hash Key and the Range Key element in the KeySchema have the same name")
		case i == 0 && element.KeyType != "HASH":
			return nil, nil, refusal.Invalid("Invalid KeySchema: The first KeySchemaElement is not a HASH key type")
		case element.KeyType == "RANGE":
			sort = append(sort, key)
		case i == 1 && most == 1:
			return nil, nil, refusal.Invalid("Invalid KeySchema: The second KeySchemaElement is not a RANGE key type")
		case sort != nil:
			return nil, nil, refusal.Invalid("Invalid KeySchema: All HASH key attributes must precede all RANGE key attributes")
		default:
			partition = append(partition, key)
		}
		a.used[name] = true
	}
	if max(len(partition), len(sort)) > most {
		return nil, nil, refusal.Invalid("Invalid KeySchema: It has at most %d attributes of each key type", most)
	}
	return partition, sort, nil
}

func (a *attributes) checkAllUsed(indexed bool) error {
	switch {
	case len(a.used) == len(a.types):
		return nil
	case indexed:
		return refusal.Parameter("Some AttributeDefinitions are not used. AttributeDefinitions: [%.4096s], keys used: [%s]", listed(a.types), listed(a.used))
	default:
		return refusal.Parameter("Number of attributes in KeySchema does not exactly match number of attributes defined in AttributeDefinitions")
	}
}

func (a *attributes) index(given shape.LocalSecondaryIndex, mostKeys int) (_ *hengev1.Index, err error) {
	projection, included := given.Projection.ProjectionType, given.Projection.NonKeyAttributes
	index := &hengev1.Index{Name: given.IndexName, Kind: hengev1.IndexKind_INDEX_KIND_GLOBAL, Projection: projections[projection], Columns: included}
	switch index.PartitionKey, index.SortKey, err = a.key(given.KeySchema, mostKeys); {
	case err != nil:
		return nil, err
	case projection == "":
		return nil, refusal.Parameter("Unknown ProjectionType: null")
	case projection == "INCLUDE" && included == nil:
		return nil, refusal.Parameter("ProjectionType is INCLUDE, but NonKeyAttributes is not specified")
	case projection != "INCLUDE" && included != nil:
		return nil, refusal.Parameter("ProjectionType is %s, but NonKeyAttributes is specified", projection)
	default:
		return index, nil
	}
}

func (a *attributes) globalIndex(given shape.GlobalSecondaryIndex, billing string) (*hengev1.Index, error) {
	index, err := a.index(given.LocalSecondaryIndex, limits.IndexKeys)
	if err == nil {
		index.Capacity, err = capacityOf(billing, index.Name, given.Throughput, nil)
	}
	return index, err
}

// checkTogether applies the rules that span a table's indexes.
func checkTogether(indexes []*hengev1.Index) error {
	included := 0
	for i, index := range indexes {
		if slices.ContainsFunc(indexes[:i], func(other *hengev1.Index) bool { return other.Name == index.Name }) {
			return refusal.Parameter("Duplicate index name: %s", index.Name)
		}
		included += len(index.Columns)
	}
	if included > maxIncluded {
		return refusal.Parameter("Number of projected attributes in all indexes exceeds limit of %d, number of projected attributes: %d", maxIncluded, included)
	}
	return nil
}
