package tables

import (
	"cmp"
	"slices"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/refusal"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/shape"
)

// Define returns the table that a request is for. Only its key is declared: an index has its own types.
func Define(keyspace string, r *shape.CreateTable) (*hengev1.Table, error) {
	if r.AttributeDefinitions == nil {
		return nil, shape.Violated("Value null at 'attributeDefinitions' failed to satisfy constraint: Member must not be null")
	}
	t := &hengev1.Table{
		Keyspace: keyspace, Name: r.TableName, Open: true, Mode: hengev1.Mode_MODE_ORDERED,
		DeletionProtection: r.DeletionProtectionEnabled != nil && *r.DeletionProtectionEnabled,
	}
	billing := cmp.Or(r.BillingMode, provisioned)
	var errs [5]error
	t.Capacity, errs[0] = capacityOf(billing, "", r.Throughput, nil)
	t.Stream, errs[1] = streamOf(r.StreamSpecification)
	t.Options, errs[2] = optionsOf(&r.TableSettings, nil)
	t.Tags, errs[3] = Tags(r.Tags)
	if len(r.KeySchema) > len(r.AttributeDefinitions) {
		errs[4] = refusal.Invalid("Invalid KeySchema: Some index key attribute have no definition")
	}
	if err := cmp.Or(errs[:]...); err != nil {
		return nil, err
	}

	types, err := newAttributes(r.AttributeDefinitions)
	if err != nil {
		return nil, err
	}
	partition, sort, err := types.key(r.KeySchema, 1)
	if err != nil {
		return nil, err
	}
	t.PartitionKey = []string{partition[0].Column}
	for _, key := range slices.Concat(partition, sort) {
		t.Columns = append(t.Columns, &hengev1.Column{Name: key.Column, Type: key.Type})
	}
	for _, key := range sort {
		t.ClusteringKey = append(t.ClusteringKey, &hengev1.ClusteringColumn{Name: key.Column})
	}
	if err := cmp.Or(addLocalIndexes(t, types, r.LocalSecondaryIndexes), addGlobalIndexes(t, types, billing, r.GlobalSecondaryIndexes)); err != nil {
		return nil, err
	}
	return t, cmp.Or(checkTogether(t.Indexes), types.checkAllUsed(len(t.Indexes) > 0))
}

func addLocalIndexes(t *hengev1.Table, types *attributes, indexes []shape.LocalSecondaryIndex) error {
	switch {
	case indexes == nil:
	case len(indexes) == 0:
		return refusal.Parameter("List of LocalSecondaryIndexes is empty")
	case len(indexes) > maxLocalIndexes:
		return refusal.Parameter("Number of LocalSecondaryIndexes exceeds per-table limit of %d", maxLocalIndexes)
	case len(t.ClusteringKey) == 0:
		return refusal.Parameter("Table KeySchema does not have a range key, which is required when specifying a LocalSecondaryIndex")
	}
	for _, given := range indexes {
		index, err := types.index(given, 1)
		switch {
		case err != nil:
			return err
		case len(index.SortKey) == 0:
			return refusal.Parameter("Index KeySchema does not have a range key for index: %s", index.Name)
		case index.PartitionKey[0].Column != t.PartitionKey[0]:
			return refusal.Parameter("Index KeySchema does not have the same leading hash key as table KeySchema for index: %s. index hash key: %s, table hash key: %s",
				index.Name, index.PartitionKey[0].Column, t.PartitionKey[0])
		}
		index.Kind, index.PartitionKey, t.Indexes = hengev1.IndexKind_INDEX_KIND_LOCAL, nil, append(t.Indexes, index)
	}
	return nil
}

func addGlobalIndexes(t *hengev1.Table, types *attributes, billing string, indexes []shape.GlobalSecondaryIndex) error {
	switch {
	case indexes != nil && len(indexes) == 0:
		return refusal.Parameter("List of GlobalSecondaryIndexes is empty")
	case len(indexes) > limits.GlobalIndexes:
		return refusal.Parameter("GlobalSecondaryIndex count exceeds the per-table limit of %d", limits.GlobalIndexes)
	}
	for _, given := range indexes {
		index, err := types.globalIndex(given, billing)
		if err != nil {
			return err
		}
		t.Indexes = append(t.Indexes, index)
		keepWarm(t.Options, nil, warmOption+"/"+index.Name, given.WarmThroughput)
	}
	return nil
}
