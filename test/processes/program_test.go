//go:build linux

package processes

import (
	"bytes"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// patience bounds every wait. It is far longer than any should take, so that no test measures speed.
const patience = time.Minute

var binDir string

func TestMain(m *testing.M) {
	var err error
	if binDir, err = os.MkdirTemp("", "henge-test"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(binDir)
	m.Run()
}

// build compiles henge once, with the race detector if the tests have it.
var build = sync.OnceValues(func() (string, error) {
	// `go test` reuses a result until a file or directory that the test looked at changes.
	for _, sources := range []string{"cmd", "pkg", "services", "go.mod"} {
		if err := filepath.WalkDir("../../"+sources, func(_ string, _ fs.DirEntry, err error) error { return err }); err != nil {
			return "", err
		}
	}
	info, _ := debug.ReadBuildInfo()
	race := slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
	path := filepath.Join(binDir, "henge")
	if output, err := exec.Command("go", "build", fmt.Sprint("-race=", race), "-ldflags=-w", "-o", path, "../../cmd/henge").CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w: %s", err, output)
	}
	return path, nil
})

// claimHost reserves a loopback address until the test ends, against other runs of these tests too.
func claimHost(t *testing.T) string {
	for last := 60; last < 100; last++ {
		host := fmt.Sprint("127.0.0.", last)
		if claim, err := net.Listen("tcp", host+":7399"); err == nil {
			t.Cleanup(func() { claim.Close() })
			return host
		}
	}
	t.Fatal("every address from 127.0.0.60 to 127.0.0.99 is taken")
	return ""
}

// program is a henge process that a test started.
type program struct {
	t      *testing.T
	cmd    *exec.Cmd
	output output
	exited chan struct{}
}

// start runs henge, with no OTEL_* or HENGE_* variables but those in env, until the test ends.
func start(t *testing.T, env []string, args ...string) *program {
	t.Helper()
	return startIn(t, t.TempDir(), env, args...)
}

func startIn(t *testing.T, dir string, env []string, args ...string) *program {
	t.Helper()
	path, err := build()
	require.NoError(t, err)
	p := &program{t: t, cmd: exec.Command(path, args...), exited: make(chan struct{})}
	inherited := slices.DeleteFunc(os.Environ(), func(pair string) bool {
		return strings.HasPrefix(pair, "OTEL_") || strings.HasPrefix(pair, "HENGE_")
	})
	p.cmd.Env = slices.Concat(inherited, env, []string{"GORACE=atexit_sleep_ms=0"})
	p.cmd.Dir = dir
	p.cmd.Stdout, p.cmd.Stderr = &p.output, &p.output
	p.cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	require.NoError(t, p.cmd.Start())
	go func() {
		_ = p.cmd.Wait() // ProcessState has the outcome.
		close(p.exited)
	}()
	t.Cleanup(func() {
		p.kill()
		if text := p.output.String(); t.Failed() || strings.Contains(text, "DATA RACE") || strings.Contains(text, "panic:") {
			t.Errorf("henge %s printed:\n%s", strings.Join(args, " "), text)
		}
	})
	return p
}

// wait returns the exit status.
func (p *program) wait() int {
	p.t.Helper()
	select {
	case <-p.exited:
	case <-time.After(patience):
		p.t.Fatal("the process did not exit")
	}
	return p.cmd.ProcessState.ExitCode()
}

func (p *program) kill() {
	_ = p.cmd.Process.Kill() // It may have exited.
	p.wait()
}

func (p *program) terminate() {
	p.t.Helper()
	require.NoError(p.t, p.cmd.Process.Signal(syscall.SIGTERM))
	require.Zero(p.t, p.wait())
}

// refusal runs a command that must fail, and returns what it printed.
func refusal(t *testing.T, args ...string) string {
	t.Helper()
	p := start(t, nil, args...)
	require.Equal(t, 1, p.wait())
	return p.output.String()
}

// output can be read while the process writes.
type output struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (o *output) Write(data []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(data)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

// eventually polls on the test's own goroutine, so that the condition may fail the test.
func eventually(t *testing.T, what string, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !condition(); time.Sleep(20 * time.Millisecond) {
		require.True(t, time.Now().Before(deadline), "gave up waiting until %s", what)
	}
}
