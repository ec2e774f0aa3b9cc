//go:build programs

package console_test

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
	"github.com/hengedb/henge/test/program"
)

// jaeger is only linked to.
const jaeger = "http://jaeger.test"

// site is a cluster without users.
type site struct {
	t         *testing.T
	host, url string
	db        *client.Client
}

func startSite(t *testing.T) *site {
	collector := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	t.Cleanup(collector.Close)
	host := program.ClaimHost(t)
	tracing := []string{"OTEL_EXPORTER_OTLP_ENDPOINT=" + collector.URL, "OTEL_EXPORTER_OTLP_PROTOCOL=http/protobuf"}
	up := program.Start(t, tracing, "up", "--host", host, "--console-hosts", "console.test", "--jaeger-url", jaeger)
	s := &site{t: t, host: host, url: "http://" + host + ":7401"}
	up.AwaitOutput("Console   "+s.url+"\n", 1)
	var err error
	s.db, err = client.Dial([]string{host + ":7400"})
	require.NoError(t, err)
	t.Cleanup(func() { s.db.Close() })
	return s
}

// createTable makes an open table with the key id, and puts the rows in it.
func createTable(t *testing.T, db *client.Client, name string, rows ...client.Columns) {
	_, err := db.Schema().CreateTable(t.Context(), &hengev1.CreateTableRequest{Table: &hengev1.Table{
		Name: name, Open: true, Columns: []*hengev1.Column{{Name: "id", Type: "text"}}, PartitionKey: []string{"id"},
	}})
	require.NoError(t, err)
	for _, row := range rows {
		_, err := db.Put(t.Context(), &hengev1.PutRequest{Table: name, Row: row})
		require.NoError(t, err)
	}
}

func (s *site) get(table, id string) client.Columns {
	row, err := s.db.Get(s.t.Context(), &hengev1.GetRequest{Table: table, Key: client.Columns{"id": client.Text(id)}})
	require.NoError(s.t, err)
	return row.GetColumns()
}
