package localetcd

import (
	"log/slog"
	"sync/atomic"
	"time"

	clientv3 "go.etcd.io/etcd/client/v3"
	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/credentials"
)

// Client returns a client of the etcd at endpoints, embedded or not, without waiting for it. While
// etcd is down a call waits until its context ends, and the client reconnects about once a second.
// A nil log discards the client's messages.
func Client(endpoints []string, log *slog.Logger) (*clientv3.Client, error) {
	return SecureClient(endpoints, nil, log)
}

// SecureClient is Client with credentials, which hold whatever the endpoints' scheme. With nil, that decides.
func SecureClient(endpoints []string, secure credentials.TransportCredentials, log *slog.Logger) (*clientv3.Client, error) {
	options := []grpc.DialOption{
		grpc.WithNoProxy(),
		grpc.WithConnectParams(grpc.ConnectParams{
			Backoff:           backoff.Config{BaseDelay: 20 * time.Millisecond, Multiplier: 1.6, Jitter: 0.2, MaxDelay: time.Second},
			MinConnectTimeout: 3 * time.Second,
		}),
	}
	if secure != nil {
		options = append(options, grpc.WithTransportCredentials(secure))
	}
	return clientv3.New(clientv3.Config{
		Endpoints: endpoints,
		// gRPC pings no more often than this, and etcd allows it only on a connection with a stream.
		DialKeepAliveTime:    10 * time.Second,
		DialKeepAliveTimeout: 3 * time.Second,
		Logger:               newLogger(log, new(atomic.Bool)),
		DialOptions:          options,
	})
}
