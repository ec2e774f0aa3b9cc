package main

import (
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strconv"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/workload"
)

const dynamoPort = 8000

// startDoor is `henge up`, driven through DynamoDB's API.
func startDoor(consistent bool) func(context.Context, settings, *cluster) error {
	return func(ctx context.Context, s settings, c *cluster) error {
		if err := startHenge()(ctx, s, c); err != nil {
			return err
		}
		c.useDynamoDB(s, consistent)
		return awaitLeaders(ctx, c.henge, false)
	}
}

// startDynalite keeps its one copy in LevelDB, which it does not sync.
func startDynalite(ctx context.Context, s settings, c *cluster) error {
	node, err := exec.LookPath("node")
	if err == nil {
		err = requireFree(s.address(dynamoPort))
	}
	if err != nil {
		return err
	}
	err = c.launch("dynalite", node, s.dynalite, "--host", s.host.String(), "--port", strconv.Itoa(dynamoPort), "--path", filepath.Join(c.dir, "data"), "--createTableMs", "0")
	if err != nil {
		return err
	}
	c.useDynamoDB(s, true)
	return c.await(ctx, func() error { return getOK(ctx, "http://"+s.address(dynamoPort)+"/") })
}

func (c *cluster) useDynamoDB(s settings, consistent bool) {
	c.newTarget = func(ctx context.Context, _ hengev1.Mode) (workload.Target, error) {
		items := &itemTarget{
			address: s.address(dynamoPort), consistent: consistent, idle: make(chan *connection, s.concurrency),
			signer: newSigner(cmp.Or(c.accessKey.GetId(), "bench"), c.accessKey.GetSecret()), tls: c.tls,
		}
		const table = `{"TableName":"items","BillingMode":"PAY_PER_REQUEST",` +
			`"AttributeDefinitions":[{"AttributeName":"k","AttributeType":"S"}],"KeySchema":[{"AttributeName":"k","KeyType":"HASH"}]}`
		if err := items.call(ctx, "CreateTable", func(body []byte) []byte { return append(body, table...) }, func([]byte) error { return nil }); err != nil {
			return nil, fmt.Errorf("creating a table: %w", err)
		}
		return items, c.await(ctx, func() error {
			_, err := items.Read(ctx, 0)
			return err
		})
	}
}
