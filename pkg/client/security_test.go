package client

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"net/http/httptest"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/metadata"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
)

// loopbackTLS borrows the standard library's certificate for tests.
func loopbackTLS() (certificate tls.Certificate, trusting *tls.Config) {
	server := httptest.NewTLSServer(nil)
	defer server.Close()
	trusting = &tls.Config{RootCAs: x509.NewCertPool()}
	trusting.RootCAs.AddCert(server.Certificate())
	return server.TLS.Certificates[0], trusting
}

func serving(certificate tls.Certificate, auth tls.ClientAuthType) grpc.ServerOption {
	return grpc.Creds(credentials.NewTLS(&tls.Config{Certificates: []tls.Certificate{certificate}, ClientAuth: auth}))
}

// demanding refuses every call and stream without the token, while valid is set.
func demanding(token string, valid *atomic.Bool) []grpc.ServerOption {
	check := func(ctx context.Context) error {
		if valid.Load() && slices.Equal(metadata.ValueFromIncomingContext(ctx, "authorization"), []string{"Bearer " + token}) {
			return nil
		}
		return refusal(fault.Unauthenticated)
	}
	return []grpc.ServerOption{
		grpc.UnaryInterceptor(func(ctx context.Context, request any, _ *grpc.UnaryServerInfo, handle grpc.UnaryHandler) (any, error) {
			if err := check(ctx); err != nil {
				return nil, err
			}
			return handle(ctx, request)
		}),
		grpc.StreamInterceptor(func(server any, stream grpc.ServerStream, _ *grpc.StreamServerInfo, handle grpc.StreamHandler) error {
			if err := check(stream.Context()); err != nil {
				return err
			}
			return handle(server, stream)
		}),
	}
}

func firstError(t *testing.T, f *fake, options ...Option) error {
	// On a loaded machine, a slow handshake must not pass for silence.
	c, err := Dial([]string{f.address}, append(options, func(c *Client) { c.patience.probe = attemptTime })...)
	require.NoError(t, err)
	defer c.Close()
	return errorOf(c.Put(t.Context(), put("t")))
}

func TestEveryKindOfCallHasTheCredentials(t *testing.T) {
	certificate, trusting := loopbackTLS()
	var valid atomic.Bool
	valid.Store(true)
	denied := refusal(fault.PermissionDenied)
	var calls atomic.Int64
	deny := func() error { calls.Add(1); return denied }
	f := (&fake{
		options:    append(demanding("secret", &valid), serving(certificate, tls.RequireAnyClientCert)),
		onCall:     answering(fault.PermissionDenied, fault.Unauthenticated),
		onSchema:   func(context.Context) error { return deny() },
		onScan:     func(*hengev1.ScanRequest, grpc.ServerStreamingServer[hengev1.ScanResponse]) error { return deny() },
		onTail:     func(*hengev1.TailRequest, tailStream) error { return deny() },
		onTransact: func(*hengev1.TransactRequest) error { return deny() },
	}).start(t)
	c := dial(t, []*fake{f}, WithCertificate(certificate), WithToken("secret\r\n"), WithTLS(trusting))

	requireReason(t, fault.PermissionDenied, errorOf(c.Put(t.Context(), put("t"))))
	requireReason(t, fault.Unauthenticated, errorOf(c.Put(t.Context(), put("t"))))
	_, err := c.Schema().ListTables(t.Context(), &hengev1.ListTablesRequest{})
	requireReason(t, fault.PermissionDenied, err)
	for _, err := range c.Scan(t.Context(), &hengev1.ScanRequest{Table: "t"}) {
		requireReason(t, fault.PermissionDenied, err)
	}
	for _, err := range c.Tail(t.Context(), &hengev1.TailRequest{Table: "t"}) {
		requireReason(t, fault.PermissionDenied, err)
	}
	requireReason(t, fault.PermissionDenied, c.Transact(t.Context(), func(tx *Transaction) error { return tx.Put(put("t")) }))
	require.Len(t, f.received(), 2, "none is retried")
	require.EqualValues(t, 4, calls.Load(), "none is retried")
}

func TestARefusedLoginIsReportedUntilItPasses(t *testing.T) {
	var valid atomic.Bool
	f := (&fake{options: demanding("secret", &valid)}).start(t)
	requireReason(t, fault.Unauthenticated, firstError(t, f, WithToken("secret")))

	c, err := Dial([]string{f.address}, WithToken("secret"))
	require.NoError(t, err)
	defer c.Close()
	require.Error(t, errorOf(c.Put(t.Context(), put("t"))))
	valid.Store(true)
	eventually(t, func() bool { return errorOf(c.Put(t.Context(), put("t"))) == nil })
}

func TestAMismatchOfTLSIsNamed(t *testing.T) {
	certificate, trusting := loopbackTLS()
	plain, secure := (&fake{}).start(t), (&fake{options: []grpc.ServerOption{serving(certificate, tls.NoClientCert)}}).start(t)
	misnamed := trusting.Clone()
	misnamed.ServerName = "other.test"
	for message, err := range map[string]error{
		"does not speak TLS": firstError(t, plain, WithTLS(trusting)),
		"speaks only TLS":    firstError(t, secure),
		"is not trusted":     firstError(t, secure, WithTLS(nil)),
		"not other.test":     firstError(t, secure, WithTLS(misnamed)),
	} {
		requireReason(t, fault.Unauthenticated, err)
		require.ErrorContains(t, err, message)
	}
	require.Empty(t, slices.Concat(plain.received(), secure.received()))
}

func TestATokenLeavesTheMachineInTheClearOnlyIfThatIsAllowed(t *testing.T) {
	local := []string{"127.0.0.9:1", "[::1]:1", "localhost:1"}
	require.NoError(t, (&security{token: "secret"}).complete(local))
	for _, address := range []string{"192.0.2.1:1", "localhost.test:1", "0.0.0.0:1"} {
		addresses := append(slices.Clip(local), address)
		require.ErrorContains(t, (&security{token: "secret"}).complete(addresses), "without TLS")
		for _, allowed := range []security{{}, {token: "secret", insecure: true}, {token: "secret", tls: &tls.Config{}}} {
			require.NoError(t, allowed.complete(addresses))
		}
	}
	_, err := Dial([]string{"127.0.0.1:1"}, WithToken("Bearer secret"))
	require.ErrorContains(t, err, "not a token")
	require.NotContains(t, err.Error(), "secret")
}
