//go:build programs

// Package release tests Henge as others get it: from an archive, through `go install`, and as a public API.
package release

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/test/program"
)

const module = "github.com/hengedb/henge"

// run requires a program to succeed in dir, with env added to the test's own.
func run(t *testing.T, dir string, env []string, name string, args ...string) string {
	t.Helper()
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), env...)
	printed, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s printed:\n%s", cmd, printed)
	return strings.TrimSpace(string(printed))
}

func TestTheArchiveRuns(t *testing.T) {
	dist := t.TempDir()
	// -trimpath would compile every dependency once more.
	run(t, program.Root(t), nil, "make", "dist", "DIST="+dist, "DIST_FLAGS=", "VERSION=v1.2.3", "PLATFORMS=linux/"+runtime.GOARCH)
	name := "henge_v1.2.3_linux_" + runtime.GOARCH
	require.Equal(t, name+".tar.gz: OK", run(t, dist, nil, "sha256sum", "--check", "SHA256SUMS"))
	run(t, dist, nil, "tar", "-xzf", name+".tar.gz")
	checkRuns(t, filepath.Join(dist, name, "henge"), "v1.2.3")
}

func TestGoInstallOfAGitURLRuns(t *testing.T) {
	repository, bin := t.TempDir(), t.TempDir()
	// The module cache is the user's own, since another would have every dependency compiled again.
	version := fmt.Sprint("v0.0.1-test.", time.Now().UnixNano())
	t.Cleanup(func() { forget(t, version) })
	config := filepath.Join(t.TempDir(), "gitconfig")
	require.NoError(t, os.WriteFile(config, fmt.Appendf(nil,
		"[user]\nname = test\nemail = test@example.invalid\n[url \"file://%s\"]\ninsteadOf = https://%s\n", repository, module), 0o600))
	git := []string{"GIT_CONFIG_GLOBAL=" + config, "GIT_CONFIG_NOSYSTEM=1", "GIT_ALLOW_PROTOCOL=file"}

	// Just what a commit of the working tree would have.
	run(t, repository, git, "git", "init", "--quiet", "--bare")
	for _, args := range [][]string{{"add", "--all"}, {"commit", "--quiet", "--message", "Test"}, {"tag", version}} {
		run(t, program.Root(t), append(git, "GIT_DIR="+repository, "GIT_WORK_TREE=."), "git", args...)
	}

	proxy := strings.TrimSuffix(run(t, bin, nil, "go", "env", "GOPROXY"), ",direct")
	env := append(git, "GOBIN="+bin, "GOPROXY="+proxy, "GOPRIVATE=github.com/hengedb", "GONOPROXY=", "GONOSUMDB=*", "GOFLAGS=", "GOTOOLCHAIN=local")
	run(t, bin, env, "go", "install", module+"/cmd/henge@"+version)
	checkRuns(t, filepath.Join(bin, "henge"), version)
}

// forget takes the test's version, and the clone that it came from, out of the module cache.
func forget(t *testing.T, version string) {
	cache := run(t, "", nil, "go", "env", "GOMODCACHE")
	if sources := filepath.Join(cache, module+"@"+version); exec.Command("chmod", "-R", "u+w", sources).Run() == nil {
		require.NoError(t, os.RemoveAll(sources))
	}
	paths, _ := filepath.Glob(filepath.Join(cache, "cache/download", module, "@v", version+".*"))
	clones, _ := filepath.Glob(filepath.Join(cache, "cache/vcs/*.info"))
	for _, info := range clones {
		if origin, _ := os.ReadFile(info); strings.HasSuffix(string(origin), "https://"+module) {
			paths = append(paths, strings.TrimSuffix(info, ".info"), info)
		}
	}
	for _, path := range paths {
		require.NoError(t, os.RemoveAll(path))
	}
}

var asset = regexp.MustCompile(`<(?:script|link)\b[^>]*\b(?:src|href)="([^":]+)"`)

// checkRuns uses a program in a directory that has nothing else.
func checkRuns(t *testing.T, henge, version string) {
	dir, host := t.TempDir(), program.ClaimHost(t)
	use := func(args ...string) string {
		command := program.StartOther(t, henge, dir, []string{"HENGE_ADDR=" + host}, args...)
		require.Zero(t, command.Wait())
		return command.Output()
	}
	require.Contains(t, use("version"), "henge "+version+" (")

	up := program.StartOther(t, henge, dir, nil, "up", "--host", host)
	up.AwaitReady(host + ":7401")
	use("table", "create", "stones", "name:text", "--key", "name")
	use("put", "stones", "name=Heel")
	require.JSONEq(t, `{"name": "Heel"}`, use("get", "stones", "name=Heel", "--json"))

	code, page := program.Get(host+":7401", "/")
	require.Equal(t, http.StatusOK, code)
	assets := asset.FindAllStringSubmatch(page, -1)
	require.NotEmpty(t, assets, page)
	for _, match := range assets {
		code, body := program.Get(host+":7401", (&url.URL{Path: "/"}).JoinPath(match[1]).Path)
		require.Equal(t, http.StatusOK, code, match[1])
		require.NotEmpty(t, body, match[1])
		require.NotEqual(t, page, body, match[1])
	}
	up.Terminate()
}
