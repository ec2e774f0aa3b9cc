package secrets

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"log/slog"
	"net"
	"slices"
	"time"

	"golang.org/x/time/rate"
	"google.golang.org/grpc/credentials"
)

// MutualTLS is for both ends of one connection between services, with the certificates of this moment.
func (k *Keyring) MutualTLS() *tls.Config {
	m := k.member.Load()
	return &tls.Config{
		MinVersion: tls.VersionTLS13, Certificates: []tls.Certificate{*m.pair}, SessionTicketsDisabled: true,
		RootCAs: m.trusted, ServerName: ClusterName, ClientCAs: m.trusted, ClientAuth: tls.RequireAndVerifyClientCert,
		// By itself, TLS looks at no client's name.
		VerifyConnection: func(state tls.ConnectionState) error {
			_, err := m.verify(state.PeerCertificates[0])
			return err
		},
	}
}

// Mutual is MutualTLS for gRPC: for links, and for Henge's own etcd.
func (k *Keyring) Mutual() credentials.TransportCredentials { return newRenewing(k.MutualTLS, k.log) }

// Outside is for calling an etcd that has an authority of its own, or one that the system trusts if caPath is
// empty. The client certificate is optional, and its key may be in the same file. Each connection reloads them.
func Outside(caPath, certificatePath, keyPath string, log *slog.Logger) (credentials.TransportCredentials, error) {
	if keyPath == "" {
		keyPath = certificatePath
	}
	paths := slices.DeleteFunc([]string{caPath, certificatePath, keyPath}, func(path string) bool { return path == "" })
	files, err := watch(func() (_ *tls.Config, err error) {
		config := &tls.Config{MinVersion: tls.VersionTLS12}
		if caPath != "" {
			if config.RootCAs, err = ReadAuthorities(caPath); err != nil {
				return nil, err
			}
		}
		if certificatePath != "" {
			pair, err := ReadPair(certificatePath, keyPath)
			if err != nil {
				return nil, err
			}
			config.Certificates = []tls.Certificate{*pair}
		}
		return config, nil
	}, paths...)
	if err != nil {
		return nil, err
	}
	return newRenewing(func() *tls.Config {
		files.reload(log)
		return files.Load()
	}, log), nil
}

// renewing takes a new configuration for each handshake, as a tls.Config cannot change whom a client trusts.
type renewing struct {
	credentials.TransportCredentials
	current func() *tls.Config
	log     *slog.Logger
	// Whoever can reach a port must not flood the log, nor hide this service's own failures.
	calling, called *rate.Sometimes
}

func newRenewing(current func() *tls.Config, log *slog.Logger) renewing {
	return renewing{credentials.NewTLS(&tls.Config{}), current, log, &rate.Sometimes{Interval: time.Minute}, &rate.Sometimes{Interval: time.Minute}}
}

func (r renewing) Clone() credentials.TransportCredentials { return r }

func (r renewing) ClientHandshake(ctx context.Context, authority string, raw net.Conn) (net.Conn, credentials.AuthInfo, error) {
	config := r.current()
	if config.ServerName != "" {
		authority = config.ServerName
	}
	conn, info, err := credentials.NewTLS(config).ClientHandshake(ctx, authority, raw)
	r.report(r.calling, "TLS to a service failed; check that both have the secrets of one `henge init`, or give --etcd-ca for an outside etcd", raw, err)
	return conn, info, err
}

func (r renewing) ServerHandshake(raw net.Conn) (net.Conn, credentials.AuthInfo, error) {
	conn, info, err := credentials.NewTLS(r.current()).ServerHandshake(raw)
	r.report(r.called, "refused a caller that is not a service of this cluster", raw, err)
	return conn, info, err
}

// report leaves out connections that only broke. gRPC itself would retry the rest for ever, without a word.
func (r renewing) report(limit *rate.Sometimes, message string, raw net.Conn, err error) {
	if failed, ok := errors.AsType[net.Error](err); ok {
		// crypto/tls gives a peer's alert this form.
		if op, ok := failed.(*net.OpError); !ok || op.Op != "remote error" {
			return
		}
	}
	if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) && !errors.Is(err, context.Canceled) {
		limit.Do(func() { r.log.Warn(message, "peer", raw.RemoteAddr().String(), "error", err) })
	}
}
