package api

import (
	"context"

	"github.com/hengedb/henge/pkg/api/hengev1"
)

type statement struct {
	// Language is "cql" or "partiql".
	Language, Keyspace, Text, Token string
}

func execute(ctx context.Context, c *Call, in statement) (*page, error) {
	request := &hengev1.ExecuteRequest{Keyspace: in.Keyspace, Statement: in.Text, PageSize: pageRows, PageToken: in.Token}
	if in.Language == "partiql" {
		request.Language = hengev1.Language_LANGUAGE_PARTIQL
	}
	response, err := c.DB.Statements().Execute(c.metered(ctx), request)
	if err != nil {
		return nil, err
	}
	p := &page{Next: response.GetNextPageToken(), Warnings: response.GetWarnings(), Keyspace: response.GetKeyspace()}
	for _, result := range response.GetColumns() {
		p.add(column{Name: result.GetName(), Type: result.GetType()})
	}
	read, err := convertRows(response.GetRows())
	return p.fill(read, nil), err
}
