package client

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/netip"
	"strings"
	"sync/atomic"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/hengedb/henge/pkg/fault"
)

// security is how a client protects its connections, and logs in.
type security struct {
	tls         *tls.Config
	certificate *tls.Certificate
	token       string
	insecure    bool
	metadata    bearer
}

// WithTLS connects over TLS. Without a configuration, or RootCAs in it, the system's authorities are trusted.
func WithTLS(config *tls.Config) Option {
	return func(c *Client) {
		if c.security.tls = config.Clone(); config == nil {
			c.security.tls = &tls.Config{}
		}
	}
}

// WithToken logs in with a user's token. Without TLS, Dial then takes only loopback addresses.
func WithToken(token string) Option {
	return func(c *Client) { c.security.token = strings.TrimSpace(token) }
}

// WithCertificate logs in with a user's client certificate, unless there is a token. It implies TLS.
func WithCertificate(certificate tls.Certificate) Option {
	return func(c *Client) { c.security.certificate = &certificate }
}

// WithInsecure lets a token go to any address without TLS, where others may read it.
func WithInsecure() Option {
	return func(c *Client) { c.security.insecure = true }
}

// WithMetadata adds gRPC metadata to every call and stream, as a proxy on the way may need.
func WithMetadata(key, value string) Option {
	return func(c *Client) {
		if c.security.metadata == nil {
			c.security.metadata = bearer{}
		}
		c.security.metadata[key] = value
	}
}

// complete comes after the options, which may be in any order.
func (s *security) complete(addresses []string) error {
	if s.certificate != nil {
		if s.tls == nil {
			s.tls = &tls.Config{}
		}
		s.tls.Certificates = []tls.Certificate{*s.certificate}
	}
	if strings.ContainsFunc(s.token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return fault.New(fault.InvalidRequest, "that is not a token, which is one word of ASCII")
	}
	for _, address := range addresses {
		if s.token != "" && s.tls == nil && !s.insecure && !isLoopback(address) {
			return fault.New(fault.InvalidRequest, "refusing to send a token to %s without TLS; name the authority of its certificate "+
				"(--ca on the command line), or allow it if you trust the network (--insecure)", address)
		}
	}
	return nil
}

func isLoopback(address string) bool {
	host, _, _ := net.SplitHostPort(address)
	ip, _ := netip.ParseAddr(host)
	return ip.IsLoopback() || strings.EqualFold(host, "localhost")
}

// bearer is the metadata of every call and stream.
type bearer map[string]string

func (b bearer) GetRequestMetadata(context.Context, ...string) (map[string]string, error) {
	return b, nil
}

// RequireTransportSecurity leaves that to security.complete.
func (bearer) RequireTransportSecurity() bool { return false }

// handshake is the start of one session's connection. It keeps the outcome, of which gRPC passes on only the text.
type handshake struct {
	credentials.TransportCredentials
	security security
	// outcome is nil if the gateway was not reached.
	outcome atomic.Pointer[error]
}

func (s security) newHandshake() *handshake {
	if s.tls == nil {
		return &handshake{TransportCredentials: insecure.NewCredentials(), security: s}
	}
	return &handshake{TransportCredentials: credentials.NewTLS(s.tls), security: s}
}

func (h *handshake) dialOptions() []grpc.DialOption {
	options := []grpc.DialOption{grpc.WithTransportCredentials(h)}
	if token := h.security.token; token != "" {
		options = append(options, grpc.WithPerRPCCredentials(bearer{"authorization": "Bearer " + token}))
	}
	if h.security.metadata != nil {
		options = append(options, grpc.WithPerRPCCredentials(h.security.metadata))
	}
	return options
}

func (h *handshake) Clone() credentials.TransportCredentials { return h }

func (h *handshake) ClientHandshake(ctx context.Context, authority string, raw net.Conn) (net.Conn, credentials.AuthInfo, error) {
	conn, info, err := h.TransportCredentials.ClientHandshake(ctx, authority, raw)
	h.outcome.Store(&err)
	return conn, info, err
}

// explain turns the failure of a session's first call into a refusal, if it is one that trying again would not mend.
func (h *handshake) explain(ctx context.Context, g *gateway, err error) error {
	address, outcome := g.address, h.outcome.Load()
	if _, answered := fault.FromStatus(err); answered || outcome == nil || errors.Is(err, errSilent) {
		return err
	}
	if untrusted, ok := errors.AsType[*tls.CertificateVerificationError](*outcome); ok {
		return fault.New(fault.Unauthenticated, "the certificate of %s is not trusted, so nothing was sent (%v); "+
			"check the address, and the authority (--ca or --secrets on the command line)", address, untrusted.Err)
	}
	if _, ok := errors.AsType[tls.RecordHeaderError](*outcome); ok {
		return fault.New(fault.Unauthenticated, "%s does not speak TLS, so nothing was sent; start it with its secrets, "+
			"or connect without TLS (on the command line, with --secrets none and no --ca)", address)
	}
	if h.security.tls == nil && speaksTLS(ctx, g.endpoint) {
		return fault.New(fault.Unauthenticated, "%s speaks only TLS; name the authority of its certificate "+
			"(--ca, or --secrets, on the command line)", address)
	}
	return err
}

// speaksTLS is asked of a server that has hung up, as one with TLS does on anything else. It sends no data.
func speaksTLS(ctx context.Context, address string) bool {
	conn, err := (&tls.Dialer{}).DialContext(ctx, "tcp", address)
	if err == nil {
		conn.Close()
	}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	return err == nil || untrusted
}

// refusalIn returns why a gateway is down, if that is because it and the client do not accept each other.
func refusalIn(err error) *fault.Error {
	if failure, _ := fault.FromStatus(err); failure != nil && fault.Is(failure, fault.Unauthenticated, fault.PermissionDenied) {
		return failure
	}
	return nil
}
