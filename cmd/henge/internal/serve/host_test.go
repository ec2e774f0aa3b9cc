package serve

import (
	"context"
	"io"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/secrets"
)

// fixedNames resolves its own names and literals, and asks no server.
type fixedNames map[string]string

func (names fixedNames) LookupNetIP(_ context.Context, _, host string) (addresses []netip.Addr, _ error) {
	if known, ok := names[host]; ok {
		host = known
	}
	for literal := range strings.FieldsSeq(host) {
		address, err := netip.ParseAddr(literal)
		if err != nil {
			return nil, err
		}
		addresses = append(addresses, address)
	}
	return addresses, nil
}

var names = fixedNames{"localhost": "::1 127.0.0.1", "public.test": "192.0.2.1", "mixed.test": "127.0.0.1 192.0.2.1"}

func TestLoopbackHostsAreAccepted(t *testing.T) {
	for host, want := range map[string]string{
		"127.0.0.1": "127.0.0.1", "127.3.2.1": "127.3.2.1", "::1": "::1", "[::1]": "::1",
		"::ffff:127.0.0.1": "127.0.0.1", "localhost": "127.0.0.1",
	} {
		got, err := resolveHost(t.Context(), names, host, false)
		require.NoError(t, err, host)
		require.Equal(t, want, got.String())
	}
}

func TestOtherHostsNeedInsecure(t *testing.T) {
	for _, host := range []string{"0.0.0.0", "::", "192.0.2.1", "::ffff:192.0.2.1", "2001:db8::1", "public.test", "mixed.test"} {
		_, err := resolveHost(t.Context(), names, host, false)
		require.ErrorContains(t, err, "--insecure", host)
		_, err = resolveHost(t.Context(), names, host, true)
		require.NoError(t, err, host)
	}
}

func TestMalformedHostsAreRefused(t *testing.T) {
	for _, host := range []string{"", "127.0.0.1:7400", ":7400", "unknown.test"} {
		_, err := resolveHost(t.Context(), names, host, true)
		require.ErrorContains(t, err, "--host", host)
	}
}

// Every server begins with newProcess, which binds nothing.
func TestNoServerGetsPastTheGuard(t *testing.T) {
	_, err := newProcess(t.Context(), processFlags{hostName: "0.0.0.0", logLevel: "info", logFormat: "text", secrets: secrets.None}, secrets.Needs{}, io.Discard)
	require.ErrorContains(t, err, "henge init")
}

func TestSecretsAllowAnyAddressButNoEtcdInTheClear(t *testing.T) {
	dir := secrets.Dir(t.TempDir())
	flags := processFlags{hostName: "0.0.0.0", logLevel: "info", logFormat: "text", secrets: string(dir), insecure: true}
	_, err := newProcess(t.Context(), flags, secrets.Needs{}, io.Discard)
	require.ErrorContains(t, err, "lacks ca.crt", "--insecure does not fall back to the clear")

	require.NoError(t, dir.Init(nil, secrets.DefaultAdmin, time.Now()))
	flags.insecure = false
	p, err := newProcess(t.Context(), flags, secrets.Needs{}, io.Discard)
	require.NoError(t, err)
	defer p.close()
	require.True(t, p.host.IsUnspecified())

	plain := instance{etcd: []string{"127.0.0.1:1", "http://127.0.0.1:2"}}
	_, err = p.etcdCredentials(plain, p.log)
	require.ErrorContains(t, err, "refusing an etcd without TLS")
	p.flags.insecure = true
	secure, err := p.etcdCredentials(plain, p.log)
	require.NoError(t, err)
	require.Nil(t, secure)
	plain.outsideEtcd.ca = dir.Path(secrets.CAFile)
	_, err = p.etcdCredentials(plain, p.log)
	require.ErrorContains(t, err, "cannot go with")
}
