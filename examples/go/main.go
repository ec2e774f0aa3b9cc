// This example uses the generated client alone. Package pkg/client adds retries, failover and pipelining to it.
package main

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"os"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/status"

	"github.com/hengedb/henge/pkg/api/hengev1"
)

const table = "stones_go"

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	conn, err := connect()
	if err != nil {
		return err
	}
	defer conn.Close()
	schema, data := hengev1.NewSchemaServiceClient(conn), hengev1.NewDataServiceClient(conn)
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()

	_, err = schema.CreateTable(ctx, &hengev1.CreateTableRequest{Table: &hengev1.Table{
		Name:         table,
		Columns:      []*hengev1.Column{{Name: "name", Type: "text"}, {Name: "height", Type: "double"}},
		PartitionKey: []string{"name"},
	}})
	if err != nil && status.Code(err) != codes.AlreadyExists {
		return err
	}

	name, height := &hengev1.Value{Kind: &hengev1.Value_Text{Text: "Heel Stone"}}, &hengev1.Value{Kind: &hengev1.Value_Double{Double: 4.7}}
	if _, err := data.Put(ctx, &hengev1.PutRequest{Table: table, Row: map[string]*hengev1.Value{"name": name, "height": height}}); err != nil {
		return err
	}
	found, err := data.Get(ctx, &hengev1.GetRequest{Table: table, Key: map[string]*hengev1.Value{"name": name}})
	if err != nil {
		return err
	}
	row := found.GetRow().GetColumns()
	fmt.Printf("%s is %g m high\n", row["name"].GetText(), row["height"].GetDouble())
	return nil
}

func connect() (*grpc.ClientConn, error) {
	address, ca := cmp.Or(os.Getenv("HENGE_ADDR"), "127.0.0.1:7400"), os.Getenv("HENGE_CA")
	if ca == "" {
		return grpc.NewClient(address, grpc.WithTransportCredentials(insecure.NewCredentials()))
	}
	secure, err := credentials.NewClientTLSFromFile(ca, "")
	if err != nil {
		return nil, err
	}
	return grpc.NewClient(address, grpc.WithTransportCredentials(secure), grpc.WithPerRPCCredentials(token(os.Getenv("HENGE_TOKEN"))))
}

type token string

func (t token) GetRequestMetadata(context.Context, ...string) (map[string]string, error) {
	return map[string]string{"authorization": "Bearer " + string(t)}, nil
}

func (token) RequireTransportSecurity() bool { return true }
