// Package names is a DNS server for tests, on loopback. It answers for any name with the addresses that it was last given.
package names

import (
	"context"
	"net"
	"sync/atomic"
	"testing"

	"github.com/miekg/dns"
	"github.com/stretchr/testify/require"
)

// Server runs until its test ends.
type Server struct {
	address string
	hosts   atomic.Pointer[[]string]
}

// Start returns one that has these IPv4 addresses.
func Start(t *testing.T, hosts ...string) *Server {
	socket, err := net.ListenPacket("udp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { socket.Close() })
	s := &Server{address: socket.LocalAddr().String()}
	s.Set(hosts...)
	go dns.ActivateAndServe(nil, socket, s) //nolint:errcheck // It returns once the socket is closed.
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

// ServeDNS implements dns.Handler.
func (s *Server) ServeDNS(w dns.ResponseWriter, query *dns.Msg) {
	answer, hosts := new(dns.Msg).SetReply(query), *s.hosts.Load()
	if answer.Authoritative = true; len(hosts) == 0 {
		answer.Rcode = dns.RcodeNameError
	}
	for _, host := range hosts {
		if asked := query.Question[0]; asked.Qtype == dns.TypeA {
			answer.Answer = append(answer.Answer, &dns.A{Hdr: dns.RR_Header{Name: asked.Name, Rrtype: dns.TypeA, Class: dns.ClassINET}, A: net.ParseIP(host)})
		}
	}
	_ = w.WriteMsg(answer) // The resolver asks again.
}
