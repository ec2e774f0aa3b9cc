package dynamodb_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/test/cluster"
)

// billing writes a table's mode, and the rates or ceilings that it and its global indexes have.
func billing(described *types.TableDescription) string {
	limits := func(rates *types.ProvisionedThroughputDescription, most *types.OnDemandThroughput) string {
		if most != nil {
			return fmt.Sprintf(" at most %d/%d", *most.MaxReadRequestUnits, *most.MaxWriteRequestUnits)
		}
		return fmt.Sprintf(" %d/%d", *rates.ReadCapacityUnits, *rates.WriteCapacityUnits)
	}
	text := string(described.BillingModeSummary.BillingMode) + limits(described.ProvisionedThroughput, described.OnDemandThroughput)
	for _, index := range described.GlobalSecondaryIndexes {
		text += " " + *index.IndexName + limits(index.ProvisionedThroughput, index.OnDemandThroughput)
	}
	return text
}

func TestBillingSwitchesTakeGlobalIndexesAlong(t *testing.T) {
	b := shared(t).create("p:S s:S", global("by_g", "g:S", "ALL"), local("by_l", "p:S l:S", "ALL"))
	ofIndex := func(name string, rates *types.ProvisionedThroughput, most *types.OnDemandThroughput) []types.GlobalSecondaryIndexUpdate {
		return []types.GlobalSecondaryIndexUpdate{{Update: &types.UpdateGlobalSecondaryIndexAction{IndexName: &name, ProvisionedThroughput: rates, OnDemandThroughput: most}}}
	}
	now := "PAY_PER_REQUEST 0/0 by_g 0/0"
	for _, c := range []struct {
		change        dynamodb.UpdateTableInput
		then, refusal string
	}{
		{refusal: "At least one of"},
		{change: dynamodb.UpdateTableInput{ProvisionedThroughput: rates(1, 1)}, refusal: "Neither ReadCapacityUnits nor"},
		{change: dynamodb.UpdateTableInput{OnDemandThroughput: ceilings(0, 5)}, refusal: "at least 1"},
		{change: dynamodb.UpdateTableInput{OnDemandThroughput: ceilings(10, 20)}, then: "PAY_PER_REQUEST at most 10/20 by_g 0/0"},
		{change: dynamodb.UpdateTableInput{OnDemandThroughput: &types.OnDemandThroughput{MaxReadRequestUnits: new(int64(-1))}}, then: "PAY_PER_REQUEST at most -1/20 by_g 0/0"},
		{change: dynamodb.UpdateTableInput{GlobalSecondaryIndexUpdates: ofIndex("by_g", nil, ceilings(3, 4))}, then: "PAY_PER_REQUEST at most -1/20 by_g at most 3/4"},
		{change: dynamodb.UpdateTableInput{BillingMode: "PROVISIONED"}, refusal: "must both be specified"},
		{change: dynamodb.UpdateTableInput{BillingMode: "PROVISIONED", ProvisionedThroughput: rates(5, 6)}, refusal: "for index: by_g"},
		{change: dynamodb.UpdateTableInput{BillingMode: "PROVISIONED", ProvisionedThroughput: rates(5, 6), GlobalSecondaryIndexUpdates: ofIndex("by_g", rates(7, 8), nil)}, then: "PROVISIONED 5/6 by_g 7/8"},
		{change: dynamodb.UpdateTableInput{ProvisionedThroughput: rates(5, 6)}, refusal: "will not change"},
		{change: dynamodb.UpdateTableInput{ProvisionedThroughput: rates(9, 6), GlobalSecondaryIndexUpdates: ofIndex("by_g", rates(1, 1e12), nil)}, refusal: "1000000000"},
		{change: dynamodb.UpdateTableInput{ProvisionedThroughput: rates(50, 6)}, then: "PROVISIONED 50/6 by_g 7/8"},
		{change: dynamodb.UpdateTableInput{BillingMode: "PAY_PER_REQUEST"}, then: "PAY_PER_REQUEST 0/0 by_g 0/0"},
	} {
		if err := b.alter(&c.change); c.refusal != "" {
			b.invalid(err, c.refusal)
		} else {
			require.NoError(t, err)
			now = c.then
		}
		require.Equal(t, now, billing(b.describe()))
	}
	is[*types.ResourceNotFoundException](b, b.alter(&dynamodb.UpdateTableInput{GlobalSecondaryIndexUpdates: ofIndex("by_l", nil, ceilings(1, 1))}))
}

func TestWarmThroughputIsKeptPartByPart(t *testing.T) {
	b := shared(t).create("p:S")
	require.NoError(t, b.alter(&dynamodb.UpdateTableInput{WarmThroughput: &types.WarmThroughput{ReadUnitsPerSecond: new(int64(20_000))}}))
	require.NoError(t, b.alter(&dynamodb.UpdateTableInput{WarmThroughput: &types.WarmThroughput{WriteUnitsPerSecond: new(int64(9000))}}))
	require.Equal(t, &types.TableWarmThroughputDescription{ReadUnitsPerSecond: new(int64(20_000)), WriteUnitsPerSecond: new(int64(9000)), Status: "ACTIVE"}, b.describe().WarmThroughput)
}

func TestAProtectedTableOutlastsEveryWayToDropIt(t *testing.T) {
	b := private(t, cluster.Options{}).create("p:S", func(in *dynamodb.CreateTableInput) { in.DeletionProtectionEnabled = new(true) })
	b.put("{p: a}")
	b.invalid(try(b, b.DeleteTable, &dynamodb.DeleteTableInput{TableName: b.name}), "protected against deletion")
	native := b.native().Schema()
	_, err := native.DropTable(t.Context(), &hengev1.DropTableRequest{Table: *b.name})
	require.ErrorContains(t, err, "protect")
	_, err = native.DropKeyspace(t.Context(), &hengev1.DropKeyspaceRequest{Name: "main", DropTables: true})
	require.ErrorContains(t, err, "protect")
	require.True(t, *b.describe().DeletionProtectionEnabled)
	require.Equal(t, "{p: a}", b.get("{p: a}"))

	require.NoError(t, b.alter(&dynamodb.UpdateTableInput{DeletionProtectionEnabled: new(false)}))
	call(b, b.DeleteTable, &dynamodb.DeleteTableInput{TableName: b.name})
}

func TestTagsAreSetReplacedAndRemoved(t *testing.T) {
	tag := func(key, value string) types.Tag { return types.Tag{Key: &key, Value: &value} }
	b := shared(t).create("p:S", func(in *dynamodb.CreateTableInput) { in.Tags = []types.Tag{tag("team", "a"), tag("old", "")} })
	arn := b.describe().TableArn
	add := func(tags ...types.Tag) error {
		return try(b, b.TagResource, &dynamodb.TagResourceInput{ResourceArn: arn, Tags: tags})
	}
	longest := tag(strings.Repeat("é", 128), strings.Repeat("é", 256))
	require.NoError(t, add(tag("team", "b"), longest))
	call(b, b.UntagResource, &dynamodb.UntagResourceInput{ResourceArn: arn, TagKeys: []string{"old", "never"}})
	b.invalid(add(tag("x", "1"), tag("x", "2")), "Duplicate")
	b.invalid(add(numbered(49, func(i int) types.Tag { return tag(fmt.Sprint(i), "") })...), "50")
	require.Equal(t, []types.Tag{tag("team", "b"), longest}, call(b, b.ListTagsOfResource, &dynamodb.ListTagsOfResourceInput{ResourceArn: arn}).Tags)

	b.invalid(try(b, b.ListTagsOfResource, &dynamodb.ListTagsOfResourceInput{ResourceArn: b.name}), "Invalid TableArn")
	is[*types.ResourceNotFoundException](b, try(b, b.ListTagsOfResource, &dynamodb.ListTagsOfResourceInput{ResourceArn: new(*arn + "x")}))
}

func TestTimeToLiveIsTurnedOnAndOff(t *testing.T) {
	b := shared(t).create("p:S s:N")
	described := func() string {
		ttl := call(b, b.DescribeTimeToLive, &dynamodb.DescribeTimeToLiveInput{TableName: b.name}).TimeToLiveDescription
		return string(ttl.TimeToLiveStatus) + " " + aws.ToString(ttl.AttributeName)
	}
	past := b.cluster.Now().Add(-time.Hour).Unix()
	b.put(fmt.Sprintf("{p: due, s: 1, ends: %d.5}", past), "{p: kept, s: 1}")
	b.invalid(b.expireBy("ends", false), "already disabled")
	require.NoError(t, b.expireBy("ends", true))
	b.invalid(b.expireBy("ends", true), "already enabled")
	b.invalid(b.expireBy("other", true), "different AttributeName")
	b.eventually(func() bool { return described() == "ENABLED ends" && column(b.scan(""), "p") == "kept" })

	require.NoError(t, b.expireBy("ends", false))
	require.Equal(t, "DISABLED ", described())
	b.put(fmt.Sprintf("{p: late, s: %d, ends: %[1]d}", past))
	require.Len(t, b.scan(""), 2)

	b.invalid(b.expireBy("s", true), "in the key")
}

func TestLimitsAndEndpointsAreDescribed(t *testing.T) {
	d := shared(t)
	require.EqualValues(t, limits.Rate, *call(d, d.DescribeLimits, &dynamodb.DescribeLimitsInput{}).TableMaxWriteCapacityUnits)
	require.Equal(t, d.url, "http://"+*call(d, d.DescribeEndpoints, &dynamodb.DescribeEndpointsInput{}).Endpoints[0].Address)
}
