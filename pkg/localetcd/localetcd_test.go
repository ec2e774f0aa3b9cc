package localetcd_test

import (
	"bytes"
	"context"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/hengedb/henge/pkg/localetcd"
)

func start(t *testing.T, config localetcd.Config) *localetcd.Server {
	t.Helper()
	server, err := localetcd.Start(config)
	require.NoError(t, err)
	t.Cleanup(server.Stop)
	return server
}

func connect(t *testing.T, address string) *clientv3.Client {
	t.Helper()
	client, err := localetcd.Client([]string{address}, nil)
	require.NoError(t, err)
	t.Cleanup(func() { client.Close() })
	return client
}

func patient(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	t.Cleanup(cancel)
	return ctx
}

func TestDataSurvivesARestartOnAnotherAddress(t *testing.T) {
	dir := t.TempDir()
	first := start(t, localetcd.Config{Dir: dir, ClientAddress: "127.0.0.1:0"})
	_, err := connect(t, first.Address()).Put(patient(t), "key", "value")
	require.NoError(t, err)
	first.Stop()

	second := start(t, localetcd.Config{Dir: dir, ClientAddress: "127.0.0.1:0"})
	got, err := connect(t, second.Address()).Get(patient(t), "key")
	require.NoError(t, err)
	require.Equal(t, "value", string(got.Kvs[0].Value))
}

func TestClientOutlastsEtcd(t *testing.T) {
	var log bytes.Buffer
	config := localetcd.Config{Dir: t.TempDir(), ClientAddress: "127.0.0.1:0", Log: slog.New(slog.NewTextHandler(&log, nil))}
	server := start(t, config)
	config.ClientAddress = server.Address()
	changes := connect(t, config.ClientAddress).Watch(patient(t), "key", clientv3.WithRev(1))
	server.Stop()

	client := connect(t, config.ClientAddress)
	server = start(t, config)
	_, err := client.Put(patient(t), "key", "value")
	require.NoError(t, err)
	require.Len(t, (<-changes).Events, 1)

	server.Stop()
	require.Empty(t, log.String(), "starting and stopping are quiet")
}

func TestDirectoryOrPortInUseIsRefused(t *testing.T) {
	dir := t.TempDir()
	server := start(t, localetcd.Config{Dir: dir, ClientAddress: "127.0.0.1:0"})

	_, err := localetcd.Start(localetcd.Config{Dir: dir, ClientAddress: "127.0.0.1:0"})
	require.ErrorContains(t, err, "another etcd is using")
	_, err = localetcd.Start(localetcd.Config{Dir: t.TempDir(), ClientAddress: server.Address()})
	require.ErrorContains(t, err, "address already in use")
}

func TestMembersMustFitTheDirectoryAndIncludeThisOne(t *testing.T) {
	config := localetcd.Config{Dir: t.TempDir(), ClientAddress: "127.0.0.1:0"}
	start(t, config).Stop()

	for want, members := range map[string]localetcd.Members{
		"founded with a single member": {All: []string{"127.0.0.1:1"}, Self: "127.0.0.1:1"},
		"must be listed once":          {All: []string{"127.0.0.1:1"}, Self: "127.0.0.1:4"},
		"named by its host:port":       {All: []string{"127.0.0.1"}, Self: "127.0.0.1"},
	} {
		config.Members = members
		_, err := localetcd.Start(config)
		require.ErrorContains(t, err, want)
	}
}

func TestHTTPIsRefused(t *testing.T) {
	server := start(t, localetcd.Config{Dir: t.TempDir(), ClientAddress: "127.0.0.1:0"})
	for _, path := range []string{"/v3/kv/range", "/version", "/debug/vars"} {
		response, err := http.Post("http://"+server.Address()+path, "text/plain", strings.NewReader(`{"key":"AA=="}`))
		if err == nil {
			response.Body.Close()
		}
		require.Error(t, err, "%s is answered in HTTP/1", path)
	}
}

func TestAFirstStartThatWasCutShortBeginsAgain(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.MkdirAll(filepath.Join(dir, "member", "wal"), 0o700))
	for _, name := range []string{"founding", "member/wal/0000000000000000-0000000000000000.wal"} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), nil, 0o600))
	}
	start(t, localetcd.Config{Dir: dir, ClientAddress: "127.0.0.1:0"})
	require.NoFileExists(t, filepath.Join(dir, "founding"))
}
