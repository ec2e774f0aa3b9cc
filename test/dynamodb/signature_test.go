package dynamodb_test

import (
	"bufio"
	"context"
	"net"
	"net/http"
	"net/http/httputil"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/test/cluster"
)

func TestOnlyWhatWasSignedIsServed(t *testing.T) {
	const invalid, incomplete, body = "InvalidSignatureException", "IncompleteSignatureException", `{"Limit": 1}`
	g := guard(t)
	type changes = []func(*http.Request)
	signedAt := func(offset time.Duration) func(*http.Request) {
		return g.signing(body, "dynamodb", g.cluster.Now().Add(offset))
	}
	signed := signedAt(0)
	setting := func(name, content string) func(*http.Request) {
		return func(r *http.Request) { r.Header.Set(name, content) }
	}
	replacing := func(old, with string) func(*http.Request) {
		return func(r *http.Request) {
			require.Contains(t, r.Header.Get("Authorization"), old)
			r.Header.Set("Authorization", strings.Replace(r.Header.Get("Authorization"), old, with, 1))
		}
	}
	elsewhere := func(r *http.Request) { r.URL.Path, r.URL.RawQuery = "/a b/ü", "z=1&a=x+y&a=%2F" }
	for name, c := range map[string]struct {
		changes
		code, words string
	}{
		"as it is":                {changes{signed}, "", ""},
		"by any name":             {changes{func(r *http.Request) { r.Host = "db.example:8000" }, signed}, "", ""},
		"with a path and a query": {changes{elsewhere, signed}, "", ""},
		"with untidy headers":     {changes{func(r *http.Request) { r.Header["X-Note"] = []string{"a   b", "c"} }, signed}, "", ""},
		"a little early":          {changes{signedAt(-10 * time.Minute)}, "", ""},
		"a little late":           {changes{signedAt(14 * time.Minute)}, "", ""},

		"unsigned":             {nil, "MissingAuthenticationTokenException", ""},
		"too early":            {changes{signedAt(-16 * time.Minute)}, invalid, "Signature expired: "},
		"too late":             {changes{signedAt(20 * time.Minute)}, invalid, "Signature not yet current: "},
		"another body":         {changes{g.signing(`{"Limit": 2}`, "dynamodb", g.cluster.Now())}, invalid, "does not match"},
		"another operation":    {changes{signed, setting("X-Amz-Target", "DynamoDB_20120810.DeleteTable")}, invalid, "does not match"},
		"another host":         {changes{signed, func(r *http.Request) { r.Host = "localhost" }}, invalid, "does not match"},
		"another path":         {changes{signed, elsewhere}, invalid, "does not match"},
		"another time":         {changes{signedAt(-time.Hour), setting("X-Amz-Date", g.cluster.Now().UTC().Format("20060102T150405Z"))}, invalid, ""},
		"another region":       {changes{signed, replacing(region, "us-east-1")}, invalid, "does not match"},
		"another service":      {changes{g.signing(body, "s3", g.cluster.Now())}, invalid, "dynamodb/aws4_request"},
		"another secret":       {changes{g.as(cluster.User{KeyID: g.admin.KeyID, SecretKey: "wrong"}).signing(body, "dynamodb", g.cluster.Now())}, invalid, "does not match"},
		"an unknown key":       {changes{signed, replacing(g.admin.KeyID, "anyone")}, "UnrecognizedClientException", "security token"},
		"a token for a key":    {changes{signed, replacing(g.admin.KeyID, g.admin.Token[:20])}, "UnrecognizedClientException", ""},
		"an unsigned body":     {changes{setting("X-Amz-Content-Sha256", "UNSIGNED-PAYLOAD"), signed}, invalid, "body must be signed"},
		"an unsigned target":   {changes{signed, replacing(";x-amz-target", "")}, incomplete, "x-amz-target"},
		"an unsigned host":     {changes{signed, replacing("host;", "")}, incomplete, "host"},
		"a header twice":       {changes{signed, replacing("host;", "host;host;")}, incomplete, "once"},
		"no time":              {changes{signed, setting("X-Amz-Date", "")}, incomplete, "X-Amz-Date"},
		"no signature":         {changes{signed, replacing("Signature=", "S=")}, incomplete, "Signature"},
		"a longer signature":   {changes{signed, replacing("Signature=", "Signature=00")}, invalid, "64"},
		"a short credential":   {changes{signed, replacing("/aws4_request", "")}, incomplete, "Credential"},
		"a token in its place": {changes{setting("Authorization", "Bearer "+g.admin.Token)}, incomplete, "AWS4-HMAC-SHA256"},
	} {
		got := g.send("ListTables", strings.NewReader(body), c.changes...)
		require.Equal(t, []any{c.code, c.code == ""}, []any{got.code, got.status == http.StatusOK}, "%s: %s", name, got.whole)
		require.Less(t, got.status, http.StatusInternalServerError, name)
		require.Contains(t, got.message, c.words, name)
		require.NotContains(t, got.whole, g.admin.Token[21:], name)
	}
	require.Equal(t, invalid, g.send("ListTables", strings.NewReader("{"), signed).code, "nothing is decoded first")
	require.Equal(t, "db.example", *call(g, g.with(func(o *dynamodb.Options) {
		o.BaseEndpoint, o.HTTPClient = new("http://db.example"), dialling(t, g.cluster.Gateways[0].DynamoDBAddress())
	}).DescribeEndpoints, &dynamodb.DescribeEndpointsInput{}).Endpoints[0].Address)
}

// dialling returns a client that takes every name for an address.
func dialling(t *testing.T, address string) *http.Client {
	web := &http.Client{Transport: &http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) { return net.Dial("tcp", address) }}}
	t.Cleanup(web.CloseIdleConnections)
	return web
}

func TestAStrangerIsRefusedBeforeTheBodyIsSent(t *testing.T) {
	g := guard(t)
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, g.url, strings.NewReader(strings.Repeat(" ", 1<<20)))
	require.NoError(t, err)
	request.Header.Set("X-Amz-Target", "DynamoDB_20120810.PutItem")
	g.as(cluster.User{KeyID: "anyone", SecretKey: "anything"}).signing("", "dynamodb", g.cluster.Now())(request)
	head, err := httputil.DumpRequestOut(request, false)
	require.NoError(t, err)
	conn, err := net.Dial("tcp", request.Host)
	require.NoError(t, err)
	defer conn.Close()
	_, err = conn.Write(head)
	require.NoError(t, err)
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	require.NoError(t, err)
	defer response.Body.Close()
	require.Equal(t, "UnrecognizedClientException", g.answerOf(response).code)
}

func TestAnSDKWithAWrongClockCorrectsIt(t *testing.T) {
	g := guard(t)
	g.cluster.SetClock(cluster.GatewayName(0), time.Hour)
	g.refused(try(g, g.with(noRetries).ListTables, &dynamodb.ListTablesInput{}), "InvalidSignatureException", "Signature expired")
	call(g, g.ListTables, &dynamodb.ListTablesInput{})
}

func TestARevocationHoldsOnOpenConnectionsAndIterators(t *testing.T) {
	g := guard(t)
	g.cluster.AddGateway()
	b := g.create("p:S", streamed(types.StreamViewTypeNewImage))
	b.put("{p: a}")
	reading, ctx := grantOf("SELECT", *b.name), g.admin.In(t.Context())
	user := g.cluster.AddUser(g.admin, "ada", reading, grantOf("DESCRIBE", ""))
	ada := table{g.through(1).as(user), b.name}
	ada.eventually(func() bool { return try(ada, ada.GetItem, ada.getting("{p: a}")) == nil })
	s := ada.stream()
	iterator := s.open(s.shards()[0], "TRIM_HORIZON", nil)
	require.NoError(t, s.tryRead(iterator))
	g.denied(stream{g.user("bob", grantOf("SELECT", *b.name, "v")), s.arn}.tryRead(iterator))

	_, err := g.access.Revoke(ctx, &hengev1.RevokeRequest{Role: "ada", Grants: []*hengev1.Grant{reading}})
	require.NoError(t, err)
	ada.eventually(func() bool { return s.tryRead(iterator) != nil })
	ada.denied(s.tryRead(iterator))
	ada.denied(try(ada, ada.GetItem, ada.getting("{p: a}")))

	listing := func() error { return try(ada, ada.ListTables, &dynamodb.ListTablesInput{}) }
	require.NoError(t, listing())
	_, err = g.access.AlterRole(ctx, &hengev1.AlterRoleRequest{Name: "ada", DropCredentials: []string{user.KeyID}})
	require.NoError(t, err)
	ada.eventually(func() bool { return listing() != nil })
	ada.refused(listing(), "UnrecognizedClientException", "revoked")
}
