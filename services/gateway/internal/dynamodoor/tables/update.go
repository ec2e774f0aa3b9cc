package tables

import (
	"cmp"
	"reflect"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/capacity"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/keyschema"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/refusal"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/shape"
)

// update is an UpdateTable that is being planned.
type update struct {
	*Table
	*shape.UpdateTable
	billing string
	alter   *hengev1.AlterTableRequest
	// capacities come first, then alter, and then index, if there is one to create or drop.
	capacities []*clusterv1.Request
	index      *clusterv1.Request
	// throughputs has what is given for each index that is updated or, as nil, deleted.
	throughputs map[string]*shape.Throughput
}

// Update checks the whole of a request, and returns the changes that make it, in order.
func (t *Table) Update(r *shape.UpdateTable) ([]*clusterv1.Request, error) {
	if reflect.DeepEqual(r, &shape.UpdateTable{TableSettings: shape.TableSettings{NamedTable: r.NamedTable, AttributeDefinitions: r.AttributeDefinitions}}) {
		return nil, refusal.Invalid("At least one of ProvisionedThroughput, BillingMode, UpdateStreamEnabled, GlobalSecondaryIndexUpdates or SSESpecification or ReplicaUpdates is required")
	}
	u := &update{Table: t, UpdateTable: r, billing: cmp.Or(r.BillingMode, billingOf(t.described.Capacity)), throughputs: map[string]*shape.Throughput{}}
	for _, plan := range []func() error{u.planSettings, u.planIndexes, u.planCapacities} {
		if err := plan(); err != nil {
			return nil, err
		}
	}
	changes := u.capacities
	if proto.Size(u.alter) > 0 {
		u.alter.Keyspace, u.alter.Table = t.described.Keyspace, t.described.Name
		changes = append(changes, &clusterv1.Request{Kind: &clusterv1.Request_AlterTable{AlterTable: u.alter}})
	}
	if u.index != nil {
		changes = append(changes, u.index)
	}
	return changes, nil
}

func (u *update) planSettings() (err error) {
	u.alter = &hengev1.AlterTableRequest{DeletionProtection: u.DeletionProtectionEnabled}
	if u.alter.SetOptions, err = optionsOf(&u.TableSettings, u.described.Options); err != nil {
		return err
	}
	switch given, has := u.StreamSpecification, u.described.Stream != nil; {
	case given == nil:
	case given.StreamEnabled && has:
		return refusal.Invalid("Table already has an enabled stream: TableName: %s", u.TableName)
	case given.StreamEnabled:
		u.alter.Stream, err = streamOf(given)
	case !has:
		return refusal.Invalid("Table has no stream to disable: TableName: %s", u.TableName)
	default:
		u.alter.DropStream = true
	}
	return err
}

func (u *update) planIndexes() (err error) {
	for _, change := range u.GlobalSecondaryIndexUpdates {
		switch create, drop, alter := change.Create != nil, change.Delete != nil, change.Update != nil; {
		case create == drop && create == alter, create && drop, create && alter, drop && alter:
			return refusal.Parameter("One of GlobalSecondaryIndexUpdate.Update, GlobalSecondaryIndexUpdate.Create, GlobalSecondaryIndexUpdate.Delete must not be null")
		case alter:
			err = u.touchIndex(change.Update.IndexName, &change.Update.Throughput)
			keepWarm(u.alter.SetOptions, u.described.Options, warmOption+"/"+change.Update.IndexName, change.Update.WarmThroughput)
		case u.index != nil:
			return refusal.New(refusal.LimitExceeded, "Subscriber limit exceeded: Only 1 online index can be created or deleted simultaneously per table")
		case drop:
			err = u.touchIndex(change.Delete.IndexName, nil)
			u.index = &clusterv1.Request{Kind: &clusterv1.Request_DropIndex{DropIndex: &hengev1.DropIndexRequest{Keyspace: u.described.Keyspace, Table: u.TableName, Index: change.Delete.IndexName}}}
		default:
			err = u.createIndex(change.Create)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (u *update) touchIndex(name string, given *shape.Throughput) error {
	if keys, err := u.Through(name); err != nil || !keys.Global() {
		return refusal.New(refusal.NotFound, "Requested resource not found: Index: %s not found", name)
	}
	if _, touched := u.throughputs[name]; touched {
		return refusal.Parameter("Only one global secondary index update per index is allowed simultaneously. Index: %s", name)
	}
	u.throughputs[name] = given
	return nil
}

func (u *update) createIndex(given *shape.GlobalSecondaryIndex) error {
	if _, err := u.Table.Table.Index(given.IndexName); err == nil {
		return refusal.Parameter("Attempting to create an index which already exists: %s", given.IndexName)
	}
	types, err := newAttributes(u.AttributeDefinitions)
	if err != nil {
		return err
	}
	for _, known := range u.attributes() {
		if now := cmp.Or(types.types[known.AttributeName], known.AttributeType); now != known.AttributeType {
			return refusal.Parameter("Attributes cannot be redefined. Existing schema: %s is %s, new schema: %s", known.AttributeName, known.AttributeType, now)
		}
		types.types[known.AttributeName] = known.AttributeType
	}
	index, err := types.globalIndex(*given, u.billing)
	if err != nil {
		return err
	}
	for _, key := range slices.Concat(index.PartitionKey, index.SortKey) {
		// A column that is declared, as a bigint for one, keeps its type.
		if column, err := u.Table.Table.Column(key.Column); err == nil && column.Type.Kind.Numeric() && types.types[key.Column] == "N" {
			key.Type = ""
		}
	}
	if global := slices.DeleteFunc(u.Indexes(), func(keys keyschema.Schema) bool { return !keys.Global() }); len(global) >= limits.GlobalIndexes {
		return refusal.New(refusal.LimitExceeded, "Subscriber limit exceeded: The number of global secondary indexes exceeds the per-table limit of %d", limits.GlobalIndexes)
	}
	option := warmOption + "/" + index.Name
	if u.described.Options[option] != "" {
		u.alter.SetOptions[option] = "{}" // It was a dropped index's.
	}
	keepWarm(u.alter.SetOptions, nil, option, given.WarmThroughput)
	u.index = &clusterv1.Request{Kind: &clusterv1.Request_CreateIndex{CreateIndex: &clusterv1.CreateIndex{Keyspace: u.described.Keyspace, Table: u.TableName, Index: index}}}
	_, err = capacity.Normalize(index.Capacity)
	return cmp.Or(err, checkTogether(append(slices.Clone(u.described.Indexes), index)))
}

// planCapacities also takes every global index along when the billing mode changes.
func (u *update) planCapacities() error {
	was := u.described.Capacity
	err := u.planCapacity("", u.Throughput, was)
	for _, keys := range u.Indexes() {
		name := keys.Index.Name()
		given, touched := u.throughputs[name]
		if follows := keys.Global() && !touched && u.billing != billingOf(was); err == nil && (given != nil || follows) {
			err = u.planCapacity(name, *cmp.Or(given, &shape.Throughput{}), u.capacityOf(name))
		}
	}
	if rates := u.ProvisionedThroughput; err == nil && rates != nil && len(u.capacities) == 0 && len(u.GlobalSecondaryIndexUpdates) == 0 && proto.Size(u.alter) == 0 {
		return refusal.Invalid("The provisioned throughput for the table will not change. The requested value equals the current value. "+
			"Current ReadCapacityUnits provisioned for the table: %d. Requested ReadCapacityUnits: %[1]d. "+
			"Current WriteCapacityUnits provisioned for the table: %d. Requested WriteCapacityUnits: %[2]d.", rates.ReadCapacityUnits, rates.WriteCapacityUnits)
	}
	return err
}

func (u *update) planCapacity(index string, given shape.Throughput, was *hengev1.Capacity) error {
	wanted, err := capacityOf(u.billing, index, given, was)
	if err != nil || proto.Equal(wanted, was) {
		return err
	}
	set := &hengev1.SetCapacityRequest{Keyspace: u.described.Keyspace, Table: u.TableName, Index: index, Capacity: wanted}
	u.capacities = append(u.capacities, &clusterv1.Request{Kind: &clusterv1.Request_SetCapacity{SetCapacity: set}})
	_, err = capacity.Normalize(wanted)
	return err
}
