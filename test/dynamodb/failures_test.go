package dynamodb_test

import (
	"crypto/rand"
	"errors"
	"net/http"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/test/cluster"
)

// These tests use limits of a unit a second and debts of minutes, so that no slowness lifts a throttle.

var (
	oneMetering   = cluster.Options{Meterings: 1}
	minutesInDebt = regexp.MustCompile(`retry in [2-9]m\d`)
)

// exhaust repeats a large request until the last one has left its budget minutes in debt, and returns the refusal.
func (d *door) exhaust(spend func() error) (err error) {
	d.t.Helper()
	d.eventually(func() bool {
		err = spend()
		return err != nil && minutesInDebt.MatchString(err.Error())
	})
	return err
}

func (b table) spendWrites() error { return b.tryPut(padded(itemOf("{p: 0, g: x}"), 240*kib)) }

func TestEachKindOfLimitHasItsOwnError(t *testing.T) {
	d := private(t, oneMetering).with(noRetries)
	b := d.create("p:N", provisioned(1000, 1), named("dotted.name"))
	exceeded := as[*types.ProvisionedThroughputExceededException](d, d.exhaust(b.spendWrites))
	require.Equal(t, []types.ThrottlingReason{{Reason: new("TableWriteProvisionedThroughputExceeded"), Resource: b.describe().TableArn}}, exceeded.ThrottlingReasons)
	is[*types.ProvisionedThroughputExceededException](d, b.transact(b.putStep(keyNumber(1))))
	require.Empty(t, b.get("{p: 1}"), "reads go on")

	b = d.create("p:N", global("by_g", "g:S", "ALL"), func(in *dynamodb.CreateTableInput) { in.GlobalSecondaryIndexes[0].OnDemandThroughput = ceilings(-1, 1) })
	throttled := as[*types.ThrottlingException](d, d.exhaust(func() error { return b.tryPut(padded(itemOf("{p: 0, g: g%s}", rand.Text()), 240*kib)) }))
	require.Equal(t, []types.ThrottlingReason{{Reason: new("IndexWriteMaxOnDemandThroughputExceeded"), Resource: b.describe().GlobalSecondaryIndexes[0].IndexArn}}, throttled.ThrottlingReasons)

	b = d.create("p:N")
	_, err := d.native().Capacity().SetQuota(t.Context(), &hengev1.SetQuotaRequest{Quota: &hengev1.Rates{WriteUnits: 1}})
	require.NoError(t, err)
	require.Equal(t, "TableWriteAccountLimitExceeded", *as[*types.RequestLimitExceeded](d, d.exhaust(b.spendWrites)).ThrottlingReasons[0].Reason)
}

func TestAThrottledBatchReturnsWhatItLeft(t *testing.T) {
	d := private(t, oneMetering).with(noRetries)
	ample, scarce := d.create("p:N"), d.create("p:N")
	scarce.load(4, func(i int) item { return padded(keyNumber(i), 240*kib) })
	require.NoError(t, scarce.alter(&dynamodb.UpdateTableInput{BillingMode: "PROVISIONED", ProvisionedThroughput: rates(1, 1)}))
	is[*types.ProvisionedThroughputExceededException](d, d.exhaust(scarce.spendWrites))
	count := scarce.scanning("", "")
	count.Select = "COUNT"
	is[*types.ProvisionedThroughputExceededException](d, d.exhaust(func() error { return try(d, d.Scan, count) }))

	left := []types.WriteRequest{putRequest(itemOf("{p: 1, v: [!b 00]}")), deleteRequest(keyNumber(2))}
	write := ample.batch(putRequest(keyNumber(1)))
	write.RequestItems[*scarce.name] = left
	written := call(d, d.BatchWriteItem, write)
	require.Equal(t, map[string][]types.WriteRequest{*scarce.name: left}, written.UnprocessedItems)
	is[*types.ProvisionedThroughputExceededException](d, try(d, d.BatchWriteItem, &dynamodb.BatchWriteItemInput{RequestItems: written.UnprocessedItems}))

	unread := types.KeysAndAttributes{Keys: numbered(2, keyNumber), ConsistentRead: new(true), ProjectionExpression: new("#v"), ExpressionAttributeNames: map[string]string{"#v": "v"}}
	read := ample.gettingAll(keyNumber(1))
	read.RequestItems[*scarce.name] = unread
	got := call(d, d.BatchGetItem, read)
	require.Equal(t, "1", column(got.Responses[*ample.name], "p"))
	require.Equal(t, map[string]types.KeysAndAttributes{*scarce.name: unread}, got.UnprocessedKeys)
	is[*types.ProvisionedThroughputExceededException](d, try(d, d.BatchGetItem, &dynamodb.BatchGetItemInput{RequestItems: got.UnprocessedKeys}))

	require.Equal(t, []string{"", "ProvisionedThroughputExceeded"}, d.executeAll(ample.statement("DELETE FROM @ WHERE p = 1"), scarce.statement("DELETE FROM @ WHERE p = 1")))
}

func retryable(err error) bool { return retry.NewStandard().IsErrorRetryable(err) }

func TestAnOverloadedGatewayThrottles(t *testing.T) {
	b := private(t, cluster.Options{RequestBytes: 1 << 20}).with(noRetries).create("p:N")
	b.put("{p: 1}")
	held := make(chan cluster.Message, 1)
	var caught atomic.Bool
	b.cluster.Network.Intercept(func(m cluster.Message) {
		if m.From == cluster.GatewayName(0) && m.Request.GetTransaction() != nil && caught.CompareAndSwap(false, true) {
			held <- m
		} else {
			m.Deliver(m.Done)
		}
	})
	var large errgroup.Group
	large.Go(func() error { return b.tryPut(padded(keyNumber(2), 390*kib)) })
	m := <-held
	err := b.tryPut(keyNumber(3))
	m.Deliver(m.Done)
	require.Contains(t, *as[*types.ThrottlingException](b, err).Message, "overloaded")
	require.True(t, retryable(err))
	require.NoError(t, large.Wait())
	b.eventually(func() bool { return b.tryPut(keyNumber(3)) == nil })
}

func TestABatchOfGetsRunsEvenIfItAloneFillsTheGateway(t *testing.T) {
	b := private(t, cluster.Options{RequestBytes: 16 << 10}).create("p:N")
	b.put("{p: 1}")
	require.Equal(t, "1", column(call(b, b.BatchGetItem, b.gettingAll(keyNumber(1))).Responses[*b.name], "p"))
}

func TestFailuresOfTheClusterAreErrorsThatSDKsRetry(t *testing.T) {
	b := private(t, cluster.Options{}).with(noRetries).create("p:N")
	b.put("{p: 1}")
	answerWith := func(failure error) {
		b.cluster.Network.Intercept(func(m cluster.Message) {
			if m.From == cluster.GatewayName(0) {
				m.Done(nil, failure)
			} else {
				m.Deliver(m.Done)
			}
		})
	}
	answerWith(fault.New(fault.NotEnoughReplicas, "too few replicas"))
	for _, err := range []error{b.tryPut(keyNumber(1)), try(b, b.GetItem, b.getting("{p: 1}")), try(b, b.BatchGetItem, b.gettingAll(keyNumber(1))), b.transact(b.putStep(keyNumber(1)))} {
		b.refused(err, "ServiceUnavailable", "too few replicas")
		require.True(t, retryable(err))
	}
	answerWith(cluster.ErrLost)
	for _, err := range []error{b.tryPut(keyNumber(1)), try(b, b.BatchWriteItem, b.batch(putRequest(keyNumber(1))))} {
		is[*types.InternalServerError](b, err)
		require.True(t, retryable(err))
	}
	answerWith(fault.New(fault.Conflict, "locked"))
	is[*types.TransactionConflictException](b, b.tryPut(keyNumber(1)))
	require.Equal(t, "TransactionConflict", b.reasons(b.transact(b.putStep(keyNumber(1)))))
}

// losing sends every request, and loses the response to the first try of each.
type losing struct{ dynamodb.HTTPClient }

func (l losing) Do(request *http.Request) (*http.Response, error) {
	response, err := l.HTTPClient.Do(request)
	if err == nil && strings.Contains(request.Header.Get("Amz-Sdk-Request"), "attempt=1;") {
		return nil, errors.Join(errors.New("connection reset"), response.Body.Close())
	}
	return response, err
}

func TestARetryAfterALostResponseWritesOnce(t *testing.T) {
	b := shared(t).create("p:N")
	b.door = b.with(func(o *dynamodb.Options) { o.HTTPClient = losing{o.HTTPClient} })
	in := b.updating("{p: 1}", "ADD n $(1)", "attribute_not_exists(n)")
	in.ReturnValues = "ALL_NEW"
	out := call(b, b.UpdateItem, in)
	attempts, _ := retry.GetAttemptResults(out.ResultMetadata)
	require.Greater(t, len(attempts.Results), 1)
	require.Equal(t, "{n: 1, p: 1}", show(out.Attributes))

	require.NoError(t, b.update("{p: 1}", "ADD n $(1)"))
	require.NoError(t, b.transact(updateStep(b.updating("{p: 1}", "ADD n $(1)", ""))))
	b.execute("UPDATE @ SET n = n + 1 WHERE p = 1")
	require.Equal(t, []string{"", ""}, b.executeAll(b.statement("UPDATE @ SET n = n + 1 WHERE p = 1"), b.statement("INSERT INTO @ VALUE {'p': 2}")))
	deleted := call(b, b.DeleteItem, &dynamodb.DeleteItemInput{TableName: b.name, Key: keyNumber(1), ReturnValues: "ALL_OLD"})
	require.Equal(t, "{n: 5, p: 1}", show(deleted.Attributes))
}
