package importer_test

import (
	"bytes"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/cmd/henge/internal/exporter"
	"github.com/hengedb/henge/cmd/henge/internal/importer"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
	"github.com/hengedb/henge/test/cluster"
)

func TestTypedRoundTripsWhatOnlyAltersAndUpdatesCanMake(t *testing.T) {
	ctx := t.Context()
	db, err := client.Dial(cluster.Start(t, cluster.Options{}).Addresses())
	require.NoError(t, err)
	defer db.Close()
	_, err = db.Schema().CreateTable(ctx, &hengev1.CreateTableRequest{Table: &hengev1.Table{
		Name: "original", Open: true, Mode: hengev1.Mode_MODE_TUNABLE, PartitionKey: []string{"id"},
		Columns: []*hengev1.Column{{Name: "id", Type: "text"}, {Name: "list", Type: "list<bigint>"}, {Name: "early", Type: "text"}},
	}})
	require.NoError(t, err)
	change := func(id, column string, action hengev1.Action, v *hengev1.Value) {
		_, err := db.Update(ctx, &hengev1.UpdateRequest{
			Table: "original", Key: client.Columns{"id": client.Text(id)}, Changes: []*hengev1.Change{{Column: column, Action: action, Value: v}},
		})
		require.NoError(t, err)
	}
	change("text", "n", hengev1.Action_ACTION_SET, client.Text("abc"))
	change("number", "n", hengev1.Action_ACTION_SET, client.Number("5"))
	for i := range 3 {
		change("wide", "v"+strconv.Itoa(i), hengev1.Action_ACTION_SET, client.Text(strings.Repeat("x", 600_000)))
		change("long", "list", hengev1.Action_ACTION_ADD, client.List(slices.Repeat([]*hengev1.Value{client.Bigint(int64(i))}, 25_000)...))
	}
	_, err = db.Schema().AlterTable(ctx, &hengev1.AlterTableRequest{Table: "original", AddColumns: []*hengev1.Column{{Name: "n", Type: "int"}, {Name: "last", Type: "text"}}})
	require.NoError(t, err)

	var file, again bytes.Buffer
	require.NoError(t, exporter.Run(ctx, db, &file, exporter.Options{Table: "original", Format: exporter.Typed}))
	result, err := importer.Run(ctx, db, bytes.NewReader(file.Bytes()), importer.Options{Table: "copy"})
	require.NoError(t, err)
	require.EqualValues(t, 4, result.Written)
	require.NoError(t, exporter.Run(ctx, db, &again, exporter.Options{Table: "copy", Format: exporter.Typed}))
	require.True(t, bytes.Equal(file.Bytes(), again.Bytes()), "the copy differs from the original")
}
