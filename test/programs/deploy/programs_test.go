//go:build programs

// Package deploy renders the files under deploy/, and runs what they would put in containers as local processes.
package deploy

import (
	"bytes"
	"crypto/tls"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/test/program"
)

func TestMain(m *testing.M) { program.Main(m) }

// tool prepares a program that runs at the top of the checkout.
func tool(t *testing.T, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), name, args...)
	cmd.Dir = program.Root(t)
	return cmd
}

// output requires a command to succeed.
func output(t *testing.T, cmd *exec.Cmd) []byte {
	t.Helper()
	var complaint bytes.Buffer
	cmd.Stderr = &complaint
	printed, err := cmd.Output()
	require.NoError(t, err, "%s printed:\n%s%s", cmd, printed, &complaint)
	return printed
}

// parse has test/manifests check a file of that kind, and returns its parts.
func parse[T any](t *testing.T, kind string, file []byte) (parts []T) {
	t.Helper()
	cmd := tool(t, "go", "-C", "test/manifests", "run", ".", kind)
	cmd.Stdin = bytes.NewReader(file)
	require.NoError(t, json.Unmarshal(output(t, cmd), &parts))
	return parts
}

func read(t *testing.T, path ...string) []byte {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(path...))
	require.NoError(t, err)
	return text
}

// status returns 0 if nothing answers.
func status(url string, secure *tls.Config) int {
	client := http.Client{Transport: &http.Transport{DisableKeepAlives: true, TLSClientConfig: secure}, Timeout: program.Patience}
	response, err := client.Get(url)
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	_, _ = io.Copy(io.Discard, response.Body)
	return response.StatusCode
}
