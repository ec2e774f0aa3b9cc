//go:build linux

package processes

import (
	"crypto/tls"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/health/grpc_health_v1"

	"github.com/hengedb/henge/pkg/localetcd"
	"github.com/hengedb/henge/pkg/secrets"
	"github.com/hengedb/henge/test/program"
)

const service = "henge-secrets/service"

func TestInitAndUp(t *testing.T) {
	inBothModes(t, func(t *testing.T, mode string) {
		s := newSite(t)
		s.run(0, "init --hosts "+s.host)
		s.run(0, "init --secrets other --hosts "+s.host)
		up := s.up(mode + " --datacenters 2 --nodes 1 --pprof")
		require.Contains(t, up.Output(), "https://"+s.host+":8000")
		s.run(0, "table create stones id:text --key id")
		s.run(0, "put stones id=heel")
		require.Contains(t, s.run(0, "scan stones --addr "+s.host+":7450"), "heel")
		s.run(0, "user create ada --new-certificate ada")

		s.checkCommandsChooseCredentials()
		s.checkOnlyServicesGetIn()
		s.checkHTTPPort()
		s.checkReload(up)
		up.Terminate()
		require.NotContains(t, up.Output(), "level=ERROR")

		for _, file := range []string{"henge-data/audit.log", "henge-data/audit-2.log"} {
			require.Contains(t, s.read(file), `"event":"login","user":"admin"`)
			info, err := os.Stat(filepath.Join(s.dir, file))
			require.NoError(t, err)
			require.Equal(t, os.FileMode(0o600), info.Mode())
		}
	})
}

func (s *site) checkCommandsChooseCredentials() {
	admin, err := s.secrets.Admin()
	require.NoError(s.t, err)
	s.write("token", "\uFEFF"+admin.Token+"\r\n")
	s.write("both.crt", s.read("henge-secrets/ca.crt")+"\n"+s.read("other/ca.crt"))
	for line, user := range map[string]string{
		"whoami": "admin",
		"HENGE_TOKEN=x whoami --cert ada.crt --cert-key ada.key":                                "ada",
		"HENGE_SECRETS=none HENGE_CA=both.crt HENGE_CERT=ada.crt HENGE_CERT_KEY=ada.key whoami": "ada",
		"HENGE_TOKEN=x whoami --secrets none --ca both.crt --token-file token":                  "admin",
	} {
		require.Regexp(s.t, `(?m)^`+user+` `, s.run(0, line), line)
	}
	for line, message := range map[string]string{
		"HENGE_TOKEN=x whoami":     "the token is wrong",
		"whoami --secrets none":    "speaks only TLS",
		"whoami --secrets other":   "is not trusted",
		"whoami --ca both.crt":     "needs credentials",
		"whoami --secrets missing": "does not exist",
	} {
		require.Contains(s.t, s.run(1, line), message, line)
	}
	require.NotContains(s.t, s.run(1, "whoami --token-file "+admin.Token), admin.Token)
}

// answers reports whether a gRPC port serves its health check.
func (s *site) answers(port string, transport credentials.TransportCredentials) bool {
	conn, err := grpc.NewClient("passthrough:///"+s.host+port, grpc.WithTransportCredentials(transport), grpc.WithNoProxy())
	require.NoError(s.t, err)
	defer conn.Close()
	_, err = grpc_health_v1.NewHealthClient(conn).Check(s.t.Context(), &grpc_health_v1.HealthCheckRequest{})
	return err == nil
}

var strangers = []string{"", "other/service", "ada", "henge-secrets/door"}

func (s *site) checkOnlyServicesGetIn() {
	for _, port := range []string{":7410", ":7420", ":7430", ":7440", ":7455", ":7500"} {
		require.True(s.t, s.answers(port, credentials.NewTLS(s.showing(service, secrets.ClusterName))), port)
		require.False(s.t, s.answers(port, insecure.NewCredentials()), port)
		for _, stranger := range strangers {
			require.False(s.t, s.answers(port, credentials.NewTLS(s.showing(stranger, secrets.ClusterName))), "%s at %s", stranger, port)
		}
	}
	require.False(s.t, s.answers(":7400", credentials.NewTLS(s.showing(service, ""))), "a service is no user")
}

func (s *site) checkHTTPPort() {
	token := s.read("henge-secrets/metrics.token")
	status := func(certificate, path, token string) int {
		status, _ := s.https(s.showing(certificate, ""), http.MethodGet, ":7401"+path, token)
		return status
	}
	for _, path := range []string{"/healthz", "/readyz"} {
		require.Equal(s.t, http.StatusOK, status("", path, ""), path)
	}
	for _, path := range []string{"/metrics", "/debug/pprof/heap"} {
		require.Equal(s.t, http.StatusOK, status("", path, token), path)
		require.Equal(s.t, http.StatusOK, status(service, path, ""), path)
		require.Equal(s.t, http.StatusUnauthorized, status("", path, token[1:]), path)
		for _, stranger := range strangers {
			require.Equal(s.t, http.StatusUnauthorized, status(stranger, path, ""), "%s at %s", stranger, path)
		}
	}
	plain, _ := program.Get(s.host+":7401", "/metrics")
	require.NotEqual(s.t, http.StatusOK, plain)

	wanted := regexp.MustCompile(`(?s)henge_certificate_expiry_time_seconds\{file="door.crt".*henge_storage_nodes_alive\{[^}]*\} 2`)
	program.Eventually(s.t, "the metrics have the expiry, and show that gossip works", func() bool {
		_, metrics := s.https(s.showing("", ""), http.MethodGet, ":7401/metrics", token)
		return wanted.MatchString(metrics)
	})
}

// checkReload replaces the authority and every certificate under a running cluster.
func (s *site) checkReload(up *program.Process) {
	old := s.showing(service, secrets.ClusterName)
	door := s.read("henge-secrets/door.crt")
	s.write("henge-secrets/door.crt", door[:len(door)/2])
	up.AwaitOutput("changed secrets cannot be used", 1)
	s.run(0, "whoami --ca henge-secrets/ca.crt")
	s.write("henge-secrets/door.crt", door)

	s.run(0, "secrets new-ca")
	s.run(0, "secrets renew --hosts *.new.test")
	s.run(0, "secrets drop-old-ca")
	old.RootCAs = s.showing("", "").RootCAs
	renewed := credentials.NewTLS(s.showing(service, secrets.ClusterName))
	for _, port := range []string{":7410", ":7420", ":7500"} {
		program.Eventually(s.t, port+" takes only the new certificate", func() bool { return s.answers(port, renewed) && !s.answers(port, credentials.NewTLS(old)) })
	}
	program.Eventually(s.t, "DynamoDB's door is known by the new name", func() bool {
		_, body := s.https(s.showing("", "db.new.test"), http.MethodPost, ":8000/", "")
		return strings.Contains(body, "MissingAuthenticationToken")
	})
	s.run(0, "get stones id=heel")
}

func snapshot(t *testing.T, dir string) map[string]any {
	changed := map[string]any{}
	require.NoError(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil {
			changed[path] = info.ModTime()
		}
		return err
	}))
	return changed
}

func TestADirectoryGainsSecretsAndThenNeedsThem(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	up := s.up("--nodes 1")
	s.run(0, "table create stones id:text --key id")
	s.run(0, "put stones id=heel")
	asRoot := "HENGE_TOKEN=" + regexp.MustCompile(`HT\w+\.\w+`).FindString(s.run(0, "user create root --superuser --token")) + " "
	up.Terminate()

	up = s.up("")
	require.Contains(t, s.run(1, "get stones id=heel"), "needs credentials")
	s.run(0, asRoot+"get stones id=heel")
	s.run(0, "init")
	require.Contains(t, s.run(1, "init"), "is not empty")
	require.Contains(t, s.run(1, "get stones id=heel"), "does not speak TLS")
	up.Terminate()

	// The door certificate is not for this address, which a command with the directory does not mind.
	up = s.up("")
	s.run(0, "get stones id=heel")
	s.run(0, asRoot+"get stones id=heel")
	up.Terminate()

	s.run(0, "init --secrets other")
	require.NoError(t, os.Mkdir(filepath.Join(s.dir, "empty"), 0o700))
	before := snapshot(t, s.dir)
	for _, server := range []string{"up", "up --processes", "storage", "etcd"} {
		for named, message := range map[string]string{"none": "needs them", "other": "another `henge init`", "missing": "does not exist", "empty": "lacks ca.crt"} {
			require.Contains(t, s.run(1, "HENGE_SECRETS="+named+" "+server+" --host "+s.host), message, server)
		}
	}
	require.Equal(t, before, snapshot(t, s.dir))

	lost, err := s.secrets.Admin()
	require.NoError(t, err)
	require.Contains(t, s.run(1, "secrets new-admin"), "move or delete it first")
	require.NoError(t, os.Remove(s.secrets.Path(secrets.AdminFile)))
	s.run(0, "secrets new-admin")
	s.up("")
	s.run(0, "get stones id=heel")
	require.Contains(t, s.run(1, "HENGE_TOKEN="+lost.Token+" whoami"), "revoked")
}

func TestSeparateServicesUseAnOutsideEtcd(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.run(0, "init")
	s.run(0, "init --secrets outside --hosts "+s.host)
	outside := secrets.Dir(filepath.Join(s.dir, "outside"))
	pair, err := secrets.ReadPair(outside.Path(secrets.DoorFile), outside.Path(secrets.DoorKeyFile))
	require.NoError(t, err)
	trusted, err := secrets.ReadAuthorities(outside.Path(secrets.CAFile))
	require.NoError(t, err)
	etcd, err := localetcd.Start(localetcd.Config{Dir: t.TempDir(), ClientAddress: s.host + ":7420", Credentials: credentials.NewTLS(&tls.Config{
		Certificates: []tls.Certificate{*pair}, ClientCAs: trusted, ClientAuth: tls.RequireAndVerifyClientCert,
	})})
	require.NoError(t, err)
	t.Cleanup(etcd.Stop)

	s.serve("router", "give --etcd-ca").Terminate()
	const flags = " --log-level error --etcd-ca outside/ca.crt --etcd-cert outside/service.crt --etcd-key outside/service.key"
	s.serve("router"+flags, "is serving")
	s.serve("storage"+flags, "is serving")
	gateway := s.serve("gateway"+flags, "is serving")
	require.Contains(t, s.run(0, "node list"), "storage-1")
	gateway.AwaitOutput(`"event":"login","user":"admin"`, 1)

	status, _ := s.https(s.showing("", secrets.ClusterName), http.MethodGet, ":7501/metrics", s.read("henge-secrets/metrics.token"))
	require.Equal(t, http.StatusOK, status)
}
