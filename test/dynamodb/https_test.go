package dynamodb_test

import (
	"crypto/tls"
	"crypto/x509"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/test/cluster"
)

type handshakeLines struct{ atomic.Int64 }

func (h *handshakeLines) Write(line []byte) (int, error) {
	h.Add(int64(strings.Count(strings.ToLower(string(line)), "handshake error")))
	return len(line), nil
}

func TestHTTPS(t *testing.T) {
	var logged handshakeLines
	plain := private(t, cluster.Options{Secure: true, Log: &logged})
	c, address := plain.cluster, plain.cluster.Gateways[0].DynamoDBAddress()
	web := &http.Client{Transport: &http.Transport{TLSClientConfig: c.TLS(), ForceAttemptHTTP2: true}}
	t.Cleanup(web.CloseIdleConnections)
	anyone := plain.with(func(o *dynamodb.Options) { o.BaseEndpoint, o.HTTPClient = new("https://"+address), web })
	anyone.refused(try(anyone, anyone.ListTables, &dynamodb.ListTablesInput{}), "UnrecognizedClientException", "")

	b := anyone.as(c.Admin).create("p:S")
	large := padded(itemOf("{p: a}"), 300<<10)
	require.NoError(t, b.tryPut(large))
	require.Equal(t, show(large), b.get("{p: a}"))
	require.Equal(t, address, *call(b, b.DescribeEndpoints, &dynamodb.DescribeEndpointsInput{}).Endpoints[0].Address)

	failures := func() int64 { return c.Count("gateway", "henge.gateway.request.failures") }
	before := failures()
	require.Error(t, try(plain, plain.as(c.Admin).with(noRetries).ListTables, &dynamodb.ListTablesInput{}), "nothing is served in the clear")
	for range 5 {
		_, err := tls.Dial("tcp", address, &tls.Config{RootCAs: x509.NewCertPool()})
		require.Error(t, err)
	}
	b.eventually(func() bool { return failures() == before+6 })
	require.Zero(t, logged.Load())
}
