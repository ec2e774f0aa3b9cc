package access_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/test/cluster"
)

func TestAClientWithOneGrantUsesASecureCluster(t *testing.T) {
	t.Parallel()
	c := cluster.Start(t, cluster.Options{Secure: true, Ranges: 2})
	admin, row := c.Client(), client.Columns{"id": client.Text("heel")}
	_, err := admin.Schema().CreateTable(t.Context(), &hengev1.CreateTableRequest{Table: &hengev1.Table{
		Name: "stones", Columns: []*hengev1.Column{{Name: "id", Type: "text"}}, PartitionKey: []string{"id"},
	}})
	require.NoError(t, err)
	_, err = admin.Put(t.Context(), &hengev1.PutRequest{Table: "stones", Row: row})
	require.NoError(t, err)

	ada := c.AddUser(c.Admin, "ada", &hengev1.Grant{Permission: hengev1.Permission_PERMISSION_SELECT, Table: "stones"})
	reader := c.Client(client.WithToken(ada.Token))
	found, err := reader.Get(t.Context(), &hengev1.GetRequest{Table: "stones", Key: row})
	require.NoError(t, err)
	require.NotNil(t, found)
	_, err = reader.Put(t.Context(), &hengev1.PutRequest{Table: "stones", Row: row})
	require.True(t, fault.Is(err, fault.PermissionDenied), err)
	_, err = c.Client(client.WithToken("")).Status(t.Context())
	require.True(t, fault.Is(err, fault.Unauthenticated), err)

	_, err = admin.Access().DropRole(t.Context(), &hengev1.DropRoleRequest{Name: "ada"})
	require.NoError(t, err)
	_, err = reader.Get(t.Context(), &hengev1.GetRequest{Table: "stones", Key: row})
	require.True(t, fault.Is(err, fault.Unauthenticated), err)
}
