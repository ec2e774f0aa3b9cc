package client_test

import (
	"context"
	"fmt"
	"log"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
	"github.com/hengedb/henge/pkg/fault"
)

// This program needs a cluster, such as the one that `henge up` starts.
func Example() {
	ctx := context.Background()
	c, err := client.Dial([]string{"127.0.0.1:7400"})
	if err != nil {
		log.Fatal(err)
	}
	defer c.Close()

	_, err = c.Schema().CreateTable(ctx, &hengev1.CreateTableRequest{Table: &hengev1.Table{
		Name:          "stones",
		Columns:       []*hengev1.Column{{Name: "site", Type: "text"}, {Name: "number", Type: "bigint"}},
		PartitionKey:  []string{"site"},
		ClusteringKey: []*hengev1.ClusteringColumn{{Name: "number"}},
		Open:          true,
	}})
	if err != nil && !fault.Is(err, fault.AlreadyExists) {
		log.Fatal(err)
	}

	_, err = c.Put(ctx, &hengev1.PutRequest{Table: "stones", Row: client.Columns{
		"site": client.Text("Stonehenge"), "number": client.Bigint(96), "name": client.Text("Heel Stone"),
	}})
	if err != nil {
		log.Fatal(err)
	}

	query := &hengev1.QueryRequest{Table: "stones", Key: client.Columns{"site": client.Text("Stonehenge")}}
	for row, err := range c.Query(ctx, query) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(row.Columns["number"].GetBigint(), row.Columns["name"].GetText())
	}
}
