package core

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/environment"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/services/gateway/internal/access"
)

func TestAWriteReturnsNoRowOfAnotherTable(t *testing.T) {
	c := &Core{Users: access.New(environment.Silent(), access.Config{})}
	written := &table{Table: &schema.Table{Table: &clusterv1.Table{Id: 1, Definition: &hengev1.Table{Keyspace: "main", Name: "t"}}}}
	rowsFrom := func(id uint64) int {
		stored := &clusterv1.Page{Rows: []*clusterv1.Entry{{Key: keys.Partition(id, []value.Value{value.NewBlob([]byte("a"))})}}}
		return c.returned(access.Own(t.Context()), written, stored).Len()
	}
	require.Equal(t, 1, rowsFrom(1))
	require.Zero(t, rowsFrom(2))
}
