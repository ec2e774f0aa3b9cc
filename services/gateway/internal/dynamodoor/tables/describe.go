package tables

import (
	"cmp"
	"encoding/binary"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/keyschema"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/shape"
)

// Table is one that the door serves, as a router has just described it.
type Table struct {
	keyschema.Schema
	// described has the capacities, and how far indexes are built.
	described *hengev1.Table
}

// From refuses a table that DynamoDB could not have.
func From(resolved *clusterv1.ResolvedTable) (*Table, error) {
	t, err := schema.Compile(resolved.Table)
	if err != nil {
		return nil, err
	}
	if view, err := t.Index(resolved.Description.Name); err == nil && resolved.Description.ViewOf != "" {
		t = view.Entries
	}
	keys, err := keyschema.Of(t)
	return &Table{keys, resolved.Description}, err
}

// IDs returns that of the table, and then those of its indexes.
func (t *Table) IDs() []uint64 {
	ids := []uint64{t.Table.Id}
	for _, index := range t.Indexes() {
		ids = append(ids, index.Index.Id)
	}
	return ids
}

func (t *Table) capacityOf(index string) *hengev1.Capacity {
	return t.described.Indexes[slices.IndexFunc(t.described.Indexes, func(ix *hengev1.Index) bool { return ix.Name == index })].Capacity
}

// Object is a JSON object of a response.
type Object = map[string]any

// Seconds returns a time in microseconds as the API has it.
func Seconds(micros int64) float64 { return float64(micros/1000) / 1000 }

// Describe returns a TableDescription. It has sizes if there is one for each of the IDs.
func (t *Table) Describe(region, status string, sizes []*clusterv1.Size) Object {
	stored, d := t.Table, t.described
	if d.Restoring && status == "ACTIVE" {
		status = "CREATING"
	}
	arn := shape.ARN{Region: region, Account: shape.Account, Table: d.Name}
	id := binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(nil, stored.Id), uint64(stored.Created))
	table := Object{
		"TableName": d.Name, "TableArn": arn.String(), "TableId": uuid.NewSHA1(uuid.Nil, id), "TableStatus": status, "CreationDateTime": Seconds(stored.Created),
		"KeySchema": KeySchema(t.Schema), "AttributeDefinitions": t.attributes(), "DeletionProtectionEnabled": d.DeletionProtection,
		"BillingModeSummary": Object{"BillingMode": billingOf(d.Capacity)},
	}
	describeCapacity(table, d.Capacity, d.Options[warmOption])
	if class := d.Options[classOption]; class != "" {
		table["TableClassSummary"] = Object{"TableClass": class}
	}
	if d.Stream != nil {
		stream := StreamARN(region, stored.Table)
		table["StreamSpecification"] = shape.StreamSpecification{StreamEnabled: true, StreamViewType: ViewType(d.Stream)}
		table["LatestStreamArn"], table["LatestStreamLabel"] = stream.String(), stream.Name
	}
	if sizes != nil {
		table["TableSizeBytes"], table["ItemCount"] = sizes[0].Bytes, sizes[0].Rows
	}
	for i, keys := range t.Indexes() {
		index, kind := t.describeIndex(keys, arn), "LocalSecondaryIndexes"
		if keys.Global() {
			kind = "GlobalSecondaryIndexes"
		}
		if sizes != nil {
			index["IndexSizeBytes"], index["ItemCount"] = sizes[1+i].Bytes, sizes[1+i].Rows
		}
		others, _ := table[kind].([]Object)
		table[kind] = append(others, index)
	}
	return table
}

func (t *Table) describeIndex(keys keyschema.Schema, arn shape.ARN) Object {
	d := keys.Index.Definition
	arn.Kind, arn.Name = shape.IndexKind, d.Name
	index := Object{
		"IndexName": d.Name, "IndexArn": arn.String(), "KeySchema": KeySchema(keys),
		"Projection": shape.Projection{ProjectionType: nameOf(projections, d.Projection), NonKeyAttributes: d.Columns},
	}
	if keys.Global() {
		describeCapacity(index, t.capacityOf(d.Name), t.described.Options[warmOption+"/"+d.Name])
		if index["IndexStatus"] = "ACTIVE"; keys.Index.Building() {
			index["IndexStatus"], index["Backfilling"] = "CREATING", true
		}
	}
	return index
}

// describeCapacity gives an auto scaled capacity as its minimum.
func describeCapacity(into Object, capacity *hengev1.Capacity, warm string) {
	rates := cmp.Or(capacity.GetProvisioned(), capacity.GetAutoScaled().GetMin())
	into["ProvisionedThroughput"] = Object{"ReadCapacityUnits": rates.GetReadUnits(), "WriteCapacityUnits": rates.GetWriteUnits(), "NumberOfDecreasesToday": 0}
	if ceilings := capacity.GetOnDemand(); ceilings != nil {
		into["OnDemandThroughput"] = Object{"MaxReadRequestUnits": cmp.Or(ceilings.ReadUnits, noCeiling), "MaxWriteRequestUnits": cmp.Or(ceilings.WriteUnits, noCeiling)}
	}
	throughput := warmIn(warm) // Tools wait for its status even if it has never been set.
	into["WarmThroughput"] = Object{"ReadUnitsPerSecond": throughput.ReadUnitsPerSecond, "WriteUnitsPerSecond": throughput.WriteUnitsPerSecond, "Status": "ACTIVE"}
}

// KeySchema returns a key as the API has it.
func KeySchema(keys keyschema.Schema) (elements []shape.KeySchemaElement) {
	for i, column := range keys.Columns() {
		if elements = append(elements, shape.KeySchemaElement{AttributeName: column.Name, KeyType: "HASH"}); i >= len(keys.Partition) {
			elements[i].KeyType = "RANGE"
		}
	}
	return elements
}

// attributes returns those of the table's key and of its indexes', by name.
func (t *Table) attributes() (definitions []shape.AttributeDefinition) {
	for _, keys := range append(t.Indexes(), t.Schema) {
		for _, column := range keys.Columns() {
			definitions = append(definitions, shape.AttributeDefinition{AttributeName: column.Name, AttributeType: string(keyschema.TypeOf(column))})
		}
	}
	slices.SortFunc(definitions, func(a, b shape.AttributeDefinition) int { return cmp.Compare(a.AttributeName, b.AttributeName) })
	return slices.Compact(definitions)
}

// StreamARN names the stream that a table has now. Its label is when it was turned on.
func StreamARN(region string, t *clusterv1.Table) shape.ARN {
	label := time.UnixMicro(t.StreamCreated).UTC().Format("2006-01-02T15:04:05.000")
	return shape.ARN{Region: region, Account: shape.Account, Table: t.Definition.Name, Kind: shape.StreamKind, Name: label}
}

// ViewType returns a stream's StreamViewType.
func ViewType(stream *hengev1.Stream) string { return nameOf(viewTypes, stream.Images) }

func nameOf[T comparable](names map[string]T, wanted T) string {
	for name, named := range names {
		if named == wanted {
			return name
		}
	}
	return ""
}
