package serve

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/spf13/pflag"

	"github.com/hengedb/henge/cmd/henge/internal/destination"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/services/gateway"
)

// dynamoOffset takes a gateway's usual port to DynamoDB's usual one, 8000.
const dynamoOffset = 600

// dynamoFlags sets up a gateway's door for DynamoDB's API.
type dynamoFlags struct {
	off bool
	// A zero port follows the gateway's own.
	port                     uint16
	keyspace, hosts, backups string
}

func (f *dynamoFlags) register(flags *pflag.FlagSet) {
	flags.Uint16Var(&f.port, "dynamodb-port", 0, fmt.Sprintf("the `port` for DynamoDB's API (default that for gRPC plus %d)", dynamoOffset))
	flags.StringVar(&f.keyspace, "dynamodb-keyspace", schema.DefaultKeyspace, "the `keyspace` that holds the tables of DynamoDB's API")
	flags.StringVar(&f.hosts, "dynamodb-hosts", "", "the host `names`, with commas between, by which DynamoDB's clients may know a gateway, beside localhost")
	flags.StringVar(&f.backups, "backups", "", "the `directory` or s3://BUCKET/PREFIX for DynamoDB's calls on backups, the same at every gateway (default DIR/backups under \"henge up\")")
	flags.BoolVar(&f.off, "no-dynamodb", false, "do not serve DynamoDB's API")
}

// dynamoAddress is empty unless the instance serves DynamoDB's API.
func (i instance) dynamoAddress() string {
	if i.service.name != "gateway" || i.tuning.dynamo.off {
		return ""
	}
	return hostPort(i.host, cmp.Or(i.tuning.dynamo.port, i.port+dynamoOffset))
}

func (i instance) checkDynamo() error {
	if i.dynamoAddress() != "" && i.tuning.dynamo.port == 0 && i.port > math.MaxUint16-dynamoOffset {
		return fmt.Errorf("--port %d leaves no room for DynamoDB's, which is %d more; give --dynamodb-port or --no-dynamodb", i.port, dynamoOffset)
	}
	return nil
}

func (i instance) dynamoConfig(ctx context.Context) (config gateway.DynamoDB, err error) {
	config = gateway.DynamoDB{Listen: i.dynamoAddress(), Keyspace: i.tuning.dynamo.keyspace, Hosts: commaList(i.tuning.dynamo.hosts)}
	if i.tuning.dynamo.backups != "" {
		config.Backups, err = destination.Open(ctx, i.tuning.dynamo.backups)
	}
	return config, err
}
