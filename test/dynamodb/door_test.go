// Package dynamodb_test tries the DynamoDB door of whole clusters through the AWS SDK for Go.
package dynamodb_test

import (
	"context"
	"net/http"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodbstreams"
	"github.com/aws/smithy-go"
	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/test/cluster"
)

const region = "eu-west-2"

// door is one gateway of a cluster, as one test calls it.
type door struct {
	*dynamodb.Client
	streams *dynamodbstreams.Client
	cluster *cluster.Cluster
	url     string
	t       *testing.T
}

// shared is for a test that keeps to its own tables, and leaves the clock and the network alone.
func shared(t *testing.T) *door {
	t.Parallel()
	return (&door{cluster: sharedCluster(), t: t}).through(0)
}

// private is for any other. Unless it asks for more, it has one node.
func private(t *testing.T, options cluster.Options) *door {
	t.Parallel()
	options.Nodes, options.Ranges = max(options.Nodes, 1), max(options.Ranges, 1)
	return (&door{cluster: cluster.Start(t, options), t: t}).through(0)
}

// through returns the cluster as one of its gateways serves it.
func (d *door) through(gateway int) *door {
	url, web := "http://"+d.cluster.Gateways[gateway].DynamoDBAddress(), &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 16}}
	d.t.Cleanup(web.CloseIdleConnections)
	anyone := aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) {
		return aws.Credentials{AccessKeyID: "anyone", SecretAccessKey: "anything"}, nil
	})
	// A starved cluster may be between leaders.
	retryer := retry.NewStandard(func(o *retry.StandardOptions) {
		o.MaxAttempts, o.MaxBackoff, o.RateLimiter = 30, 100*time.Millisecond, ratelimit.None
	})
	return &door{
		Client:  dynamodb.New(dynamodb.Options{BaseEndpoint: &url, Region: region, Credentials: anyone, HTTPClient: web, Retryer: retryer}),
		streams: dynamodbstreams.New(dynamodbstreams.Options{BaseEndpoint: &url, Region: region, Credentials: anyone, HTTPClient: web, Retryer: retryer}),
		cluster: d.cluster, url: url, t: d.t,
	}
}

// with returns the door with other options for its client.
func (d *door) with(change func(*dynamodb.Options)) *door {
	changed := *d
	changed.Client = dynamodb.New(d.Options(), change)
	return &changed
}

func noRetries(o *dynamodb.Options) { o.Retryer = aws.NopRetryer{} }

func (d *door) test() *testing.T { return d.t }

// eventually polls on the test's own goroutine, so that the condition may fail the test.
func (d *door) eventually(condition func() bool) {
	d.t.Helper()
	for deadline := time.Now().Add(cluster.Patience); !condition(); time.Sleep(10 * time.Millisecond) {
		require.True(d.t, time.Now().Before(deadline), "gave up waiting")
	}
}

// caller is a door, or a table behind one.
type caller interface{ test() *testing.T }

type operation[In, Out, Options any] = func(context.Context, *In, ...func(*Options)) (*Out, error)

// call makes a request that must succeed.
func call[In, Out, Options any](c caller, op operation[In, Out, Options], in *In) *Out {
	c.test().Helper()
	out, err := op(c.test().Context(), in)
	require.NoError(c.test(), err)
	return out
}

// try makes a request of which only the error matters.
func try[In, Out, Options any](c caller, op operation[In, Out, Options], in *In) error {
	_, err := op(c.test().Context(), in)
	return err
}

// refused checks an error's type, and a part of its message.
func (d *door) refused(err error, code, message string) {
	d.t.Helper()
	failure := as[smithy.APIError](d, err)
	require.Equal(d.t, code, failure.ErrorCode(), failure.ErrorMessage())
	require.Contains(d.t, failure.ErrorMessage(), message)
}

func (d *door) invalid(err error, message string) {
	d.t.Helper()
	d.refused(err, "ValidationException", message)
}

func as[E error](c caller, err error) (typed E) {
	c.test().Helper()
	require.ErrorAs(c.test(), err, &typed)
	return typed
}

func is[E error](c caller, err error) {
	c.test().Helper()
	require.ErrorAs(c.test(), err, new(E))
}
