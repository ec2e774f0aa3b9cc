package dynamodoor

import (
	"context"
	"crypto/tls"
	"net"
	"strings"
)

// secured serves HTTP/1.1 alone, as DynamoDB does, and as the door's bounds on a connection assume.
func secured(socket net.Listener, shared *tls.Config) net.Listener {
	config := shared.Clone()
	config.NextProtos, config.DynamicRecordSizingDisabled = []string{"http/1.1"}, true
	return tls.NewListener(socket, config)
}

// serverLog takes the lines of the HTTP server's log. Anyone can fail a handshake, so those are only counted.
type serverLog struct{ *Door }

func (l serverLog) Write(line []byte) (int, error) {
	if text := strings.TrimSpace(string(line)); strings.HasPrefix(text, "http: TLS handshake error") {
		l.unknown.Refused(context.Background(), "TLS_HANDSHAKE")
	} else {
		l.env.Log.Warn(text)
	}
	return len(line), nil
}
