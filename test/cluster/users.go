package cluster

import (
	"context"

	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/credential"
)

// User has a token and an access key.
type User struct {
	Name, Token, KeyID, SecretKey string
}

// In returns the context for gRPC calls as the user. The zero User has no credentials.
func (u User) In(ctx context.Context) context.Context {
	if u.Token == "" {
		return ctx
	}
	return metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+u.Token)
}

// Conn returns a new connection to a gateway, without credentials.
func (c *Cluster) Conn(i int) *grpc.ClientConn {
	transport := insecure.NewCredentials()
	if c.options.Secure {
		transport = credentials.NewTLS(c.TLS())
	}
	conn, err := grpc.NewClient(c.Addresses()[i], grpc.WithTransportCredentials(transport), grpc.WithNoProxy())
	require.NoError(c.t, err)
	c.t.Cleanup(func() { _ = conn.Close() })
	return conn
}

// AddUser has a superuser make one through the first gateway. Without an Admin, the zero User makes the first, who is a superuser.
func (c *Cluster) AddUser(by User, name string, grants ...*hengev1.Grant) User {
	c.t.Helper()
	ctx, service := by.In(c.t.Context()), hengev1.NewAccessServiceClient(c.Conn(0))
	created, err := service.CreateRole(ctx, &hengev1.CreateRoleRequest{
		Name: name, Login: true, Superuser: by.Token == "", Credentials: &hengev1.NewCredentials{Token: true, AccessKey: true},
	})
	require.NoError(c.t, err)
	if len(grants) > 0 {
		_, err = service.Grant(ctx, &hengev1.GrantRequest{Role: name, Grants: grants})
		require.NoError(c.t, err)
	}
	return userOf(name, created.Issued)
}

func userOf(name string, issued []*hengev1.Credential) User {
	u := User{Name: name}
	for _, c := range issued {
		switch c.Kind {
		case credential.Token:
			u.Token = c.Secret
		case credential.AccessKey:
			u.KeyID, u.SecretKey = c.Id, c.Secret
		}
	}
	return u
}
