package dynamodb_test

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
)

// A key is written "p:S s:N". Several attributes of one key type are joined by pluses.

type feature = func(*dynamodb.CreateTableInput)

var lastTable atomic.Int64

func newName() *string { return new(fmt.Sprint("table-", lastTable.Add(1))) }

// definition is of an on-demand table with a new name.
func definition(key string, features ...feature) *dynamodb.CreateTableInput {
	in := &dynamodb.CreateTableInput{TableName: newName(), BillingMode: types.BillingModePayPerRequest}
	in.KeySchema = keySchema(key, &in.AttributeDefinitions)
	for _, add := range features {
		add(in)
	}
	return in
}

func keySchema(key string, defined *[]types.AttributeDefinition) (elements []types.KeySchemaElement) {
	for i, part := range strings.Fields(key) {
		for attribute := range strings.SplitSeq(part, "+") {
			name, of, _ := strings.Cut(attribute, ":")
			elements = append(elements, types.KeySchemaElement{AttributeName: &name, KeyType: []types.KeyType{types.KeyTypeHash, types.KeyTypeRange}[i]})
			if !slices.ContainsFunc(*defined, func(other types.AttributeDefinition) bool { return *other.AttributeName == name }) {
				*defined = append(*defined, types.AttributeDefinition{AttributeName: &name, AttributeType: types.ScalarAttributeType(of)})
			}
		}
	}
	return elements
}

// projection takes ALL, KEYS_ONLY, or the attributes to include.
func projection(held string) *types.Projection {
	if held == "ALL" || held == "KEYS_ONLY" {
		return &types.Projection{ProjectionType: types.ProjectionType(held)}
	}
	return &types.Projection{ProjectionType: types.ProjectionTypeInclude, NonKeyAttributes: strings.Fields(held)}
}

func global(name, key, held string) feature {
	return func(in *dynamodb.CreateTableInput) {
		in.GlobalSecondaryIndexes = append(in.GlobalSecondaryIndexes, types.GlobalSecondaryIndex{
			IndexName: &name, KeySchema: keySchema(key, &in.AttributeDefinitions), Projection: projection(held),
		})
	}
}

func local(name, key, held string) feature {
	return func(in *dynamodb.CreateTableInput) {
		in.LocalSecondaryIndexes = append(in.LocalSecondaryIndexes, types.LocalSecondaryIndex{
			IndexName: &name, KeySchema: keySchema(key, &in.AttributeDefinitions), Projection: projection(held),
		})
	}
}

func named(name string) feature {
	return func(in *dynamodb.CreateTableInput) { in.TableName = &name }
}

func streamed(view types.StreamViewType) feature {
	return func(in *dynamodb.CreateTableInput) {
		in.StreamSpecification = &types.StreamSpecification{StreamEnabled: new(true), StreamViewType: view}
	}
}

func rates(reads, writes int64) *types.ProvisionedThroughput {
	return &types.ProvisionedThroughput{ReadCapacityUnits: &reads, WriteCapacityUnits: &writes}
}

// provisioned comes after the indexes, and gives them the same rates.
func provisioned(reads, writes int64) feature {
	return func(in *dynamodb.CreateTableInput) {
		in.BillingMode, in.ProvisionedThroughput = types.BillingModeProvisioned, rates(reads, writes)
		for i := range in.GlobalSecondaryIndexes {
			in.GlobalSecondaryIndexes[i].ProvisionedThroughput = in.ProvisionedThroughput
		}
	}
}

func ceilings(reads, writes int64) *types.OnDemandThroughput {
	return &types.OnDemandThroughput{MaxReadRequestUnits: &reads, MaxWriteRequestUnits: &writes}
}
