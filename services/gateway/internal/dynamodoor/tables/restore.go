package tables

import (
	"cmp"
	"slices"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/refusal"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/shape"
)

// InBackup returns the one table of a backup's definitions.
func InBackup(contents *clusterv1.Catalog) (*Table, error) {
	stored := contents.Tables[0]
	return From(&clusterv1.ResolvedTable{Table: stored, Description: schema.Describe(stored, func(id uint64) *hengev1.Capacity {
		if i := slices.IndexFunc(contents.Budgets, func(budget *clusterv1.Budget) bool { return budget.Id == id }); i >= 0 {
			return contents.Budgets[i].Capacity
		}
		return nil
	})})
}

// Override changes a backup's definitions as a request asks. As in DynamoDB, the new table has no stream, expiry, tags or
// protection. Nor has it the views, whose names are taken.
func Override(contents *clusterv1.Catalog, r *shape.RestoreTableFromBackup) error {
	t, err := InBackup(contents)
	if err != nil {
		return err
	}
	if _, err := optionsOf(&shape.TableSettings{SSESpecification: r.SSESpecificationOverride}, nil); err != nil {
		return err
	}
	stored, billing := contents.Tables[0], cmp.Or(r.BillingModeOverride, billingOf(t.described.Capacity))
	d := stored.Definition
	d.Stream, d.Expiry, d.Tags, d.DeletionProtection, stored.StreamId, stored.ExpiryId = nil, nil, nil, false, 0, 0

	kept, err := t.keptIndexes(r)
	if err != nil {
		return err
	}
	stored.Indexes = slices.DeleteFunc(slices.Clone(stored.Indexes), func(ix *clusterv1.Index) bool { return kept[ix.Definition.Name] == nil })
	capacity, err := capacityOf(billing, "", shape.Throughput{ProvisionedThroughput: r.ProvisionedThroughputOverride, OnDemandThroughput: r.OnDemandThroughputOverride}, t.described.Capacity)
	contents.Budgets = []*clusterv1.Budget{{Id: stored.Id, Capacity: capacity}}
	for _, ix := range stored.Indexes {
		name := ix.Definition.Name
		// An index without capacity of its own draws on its table's.
		if given := *kept[name]; err == nil && (given != shape.Throughput{} || t.capacityOf(name) != nil) {
			capacity, err = capacityOf(billing, name, given, t.capacityOf(name))
			contents.Budgets = append(contents.Budgets, &clusterv1.Budget{Id: ix.Id, Capacity: capacity})
		}
	}
	return err
}

// keptIndexes returns the throughput that is asked for each, by name. An override can only leave indexes out.
func (t *Table) keptIndexes(r *shape.RestoreTableFromBackup) (map[string]*shape.Throughput, error) {
	kept, overrides := map[string]*shape.Throughput{}, slices.Clone(r.GlobalSecondaryIndexOverride)
	for _, local := range r.LocalSecondaryIndexOverride {
		overrides = append(overrides, shape.GlobalSecondaryIndex{LocalSecondaryIndex: local})
	}
	for _, keys := range t.Indexes() {
		d := keys.Index.Definition
		if keys.Global() && r.GlobalSecondaryIndexOverride == nil || !keys.Global() && r.LocalSecondaryIndexOverride == nil {
			kept[d.Name] = &shape.Throughput{}
		}
		for _, given := range overrides {
			sameColumns := slices.Equal(slices.Sorted(slices.Values(given.Projection.NonKeyAttributes)), slices.Sorted(slices.Values(d.Columns)))
			if given.IndexName == d.Name && slices.Equal(given.KeySchema, KeySchema(keys)) && given.Projection.ProjectionType == nameOf(projections, d.Projection) && sameColumns {
				kept[d.Name] = &given.Throughput
			}
		}
	}
	for _, given := range overrides {
		if kept[given.IndexName] == nil {
			return nil, refusal.Parameter("The backup has no index %s with that KeySchema and Projection", given.IndexName)
		}
	}
	return kept, nil
}
