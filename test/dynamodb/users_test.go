package dynamodb_test

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodbstreams"
	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/backup"
	"github.com/hengedb/henge/test/cluster"
)

// guarded is a cluster that has users. Its own door is the superuser's.
type guarded struct {
	*door
	admin  cluster.User
	access hengev1.AccessServiceClient
}

func guard(t *testing.T) guarded {
	d := private(t, keepingBackups(backup.Directory(t.TempDir())))
	admin := d.cluster.AddUser(cluster.User{}, "admin")
	return guarded{d.as(admin), admin, hengev1.NewAccessServiceClient(d.cluster.Conn(0))}
}

func (d *door) as(u cluster.User) *door {
	key := aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) {
		return aws.Credentials{AccessKeyID: u.KeyID, SecretAccessKey: u.SecretKey}, nil
	})
	changed := d.with(func(o *dynamodb.Options) { o.Credentials = key })
	changed.streams = dynamodbstreams.New(d.streams.Options(), func(o *dynamodbstreams.Options) { o.Credentials = key })
	return changed
}

func (g guarded) user(name string, grants ...*hengev1.Grant) *door {
	return g.as(g.cluster.AddUser(g.admin, name, grants...))
}

// grantOf is on a table or, without one, on the door's keyspace.
func grantOf(permission, table string, columns ...string) *hengev1.Grant {
	return &hengev1.Grant{Permission: hengev1.Permission(hengev1.Permission_value["PERMISSION_"+permission]), Keyspace: "main", Table: table, Columns: columns}
}

func ownRows(g *hengev1.Grant) *hengev1.Grant {
	g.OwnRows = true
	return g
}

func (d *door) denied(err error) {
	d.t.Helper()
	d.refused(err, "AccessDeniedException", "lacks")
}

// signing is a change for send, which has the SDK sign a request as it then is.
func (d *door) signing(body, service string, at time.Time) func(*http.Request) {
	return func(r *http.Request) {
		key, err := d.Options().Credentials.Retrieve(r.Context())
		require.NoError(d.t, err)
		hash := sha256.Sum256([]byte(body))
		require.NoError(d.t, v4.NewSigner().SignHTTP(r.Context(), key, r, hex.EncodeToString(hash[:]), service, region, at))
	}
}

// sendSigned makes the changes before it signs.
func (d *door) sendSigned(operation, body string, changes ...func(*http.Request)) answer {
	d.t.Helper()
	return d.send(operation, strings.NewReader(body), append(changes, d.signing(body, "dynamodb", d.cluster.Now()))...)
}
