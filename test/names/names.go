// Package names is a DNS server for tests, on loopback.
package names

import (
	"context"
	"net"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/miekg/dns"
	"github.com/stretchr/testify/require"
)

// Serve returns the address of a server that runs until the test ends. A name exists if lookup has IPv4 addresses for it.
func Serve(t *testing.T, lookup func(name string) []string) string {
	socket, err := net.ListenPacket("udp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { socket.Close() })
	go dns.ActivateAndServe(nil, socket, handler(lookup)) //nolint:errcheck // It returns once the socket is closed.
	return socket.LocalAddr().String()
}

// Server answers for any name with the addresses that it was last given.
type Server struct {
	address string
	hosts   atomic.Pointer[[]string]
}

// Start returns one that has none.
func Start(t *testing.T) *Server {
	s := &Server{}
	s.Set()
	s.address = Serve(t, func(string) []string { return *s.hosts.Load() })
	return s
}

// Set replaces the addresses. Without any, no name exists.
func (s *Server) Set(hosts ...string) { s.hosts.Store(&hosts) }

// Resolver returns one that asks this server alone.
func (s *Server) Resolver() *net.Resolver {
	return &net.Resolver{PreferGo: true, Dial: func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "udp", s.address)
	}}
}

type handler func(name string) []string

func (lookup handler) ServeDNS(w dns.ResponseWriter, query *dns.Msg) {
	answer, asked := new(dns.Msg).SetReply(query), query.Question[0]
	hosts := lookup(strings.TrimSuffix(asked.Name, "."))
	if answer.Authoritative = true; len(hosts) == 0 {
		answer.Rcode = dns.RcodeNameError
	}
	for _, host := range hosts {
		if asked.Qtype == dns.TypeA {
			answer.Answer = append(answer.Answer, &dns.A{Hdr: dns.RR_Header{Name: asked.Name, Rrtype: dns.TypeA, Class: dns.ClassINET}, A: net.ParseIP(host)})
		}
	}
	_ = w.WriteMsg(answer) // The resolver asks again.
}
