//go:build linux

package processes

import (
	"crypto/tls"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/secrets"
	"github.com/hengedb/henge/test/program"
)

// site is a working directory, in which commands find henge-secrets and henge-data by themselves.
type site struct {
	t         *testing.T
	host, dir string
	secrets   secrets.Dir
}

func newSite(t *testing.T) *site {
	dir := t.TempDir()
	return &site{t: t, host: program.ClaimHost(t), dir: dir, secrets: secrets.Dir(filepath.Join(dir, secrets.DefaultDir))}
}

// run returns what a command prints. Words such as NAME=value before it are its environment.
func (s *site) run(status int, line string) string {
	s.t.Helper()
	env, args := []string{"HENGE_ADDR=" + s.host}, strings.Fields(line)
	for strings.Contains(args[0], "=") {
		env, args = append(env, args[0]), args[1:]
	}
	p := program.StartIn(s.t, s.dir, env, args...)
	require.Equal(s.t, status, p.Wait(), "henge %q printed:\n%s", args, p.Output())
	return p.Output()
}

// serve returns once the server has printed the words.
func (s *site) serve(line, words string) *program.Process {
	s.t.Helper()
	p := program.StartIn(s.t, s.dir, nil, append(strings.Fields(line), "--host", s.host)...)
	p.AwaitOutput(words, 1)
	return p
}

func (s *site) up(flags string) *program.Process { return s.serve("up "+flags, "Ctrl-C") }

func (s *site) read(path string) string {
	text, err := os.ReadFile(filepath.Join(s.dir, path))
	require.NoError(s.t, err)
	return strings.TrimSpace(string(text))
}

func (s *site) write(path, text string) {
	require.NoError(s.t, os.WriteFile(filepath.Join(s.dir, path), []byte(text), 0o600))
}

// showing trusts the site's authority for a name, and shows the certificate PATH.crt whether or not that is wanted.
func (s *site) showing(path, serverName string) *tls.Config {
	trusted, err := secrets.ReadAuthorities(s.secrets.Path(secrets.CAFile))
	require.NoError(s.t, err)
	pair := &tls.Certificate{}
	if path != "" {
		pair, err = secrets.ReadPair(filepath.Join(s.dir, path+".crt"), filepath.Join(s.dir, path+".key"))
		require.NoError(s.t, err)
	}
	return &tls.Config{
		RootCAs: trusted, ServerName: serverName,
		GetClientCertificate: func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return pair, nil },
	}
}

// https returns the status and body of a page, or 0 if TLS fails. The server's name is also the request's Host.
func (s *site) https(config *tls.Config, method, portAndPath, token string) (int, string) {
	request, err := http.NewRequestWithContext(s.t.Context(), method, "https://"+s.host+portAndPath, nil)
	require.NoError(s.t, err)
	if request.Host = config.ServerName; token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	request.Header.Set("X-Amz-Target", "DynamoDB_20120810.ListTables")
	response, err := (&http.Client{Transport: &http.Transport{DisableKeepAlives: true, TLSClientConfig: config}, Timeout: program.Patience}).Do(request)
	if err != nil {
		return 0, err.Error()
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(body)
}
