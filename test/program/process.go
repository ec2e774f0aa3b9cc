//go:build linux

package program

import (
	"bytes"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// Process is one that a test started. It is killed when the test ends, and a failed test shows what it printed.
type Process struct {
	t      testing.TB
	cmd    *exec.Cmd
	output output
	exited chan struct{}
}

// Start runs henge in an empty directory, with no OTEL_* or HENGE_* variables but those in env.
func Start(t testing.TB, env []string, args ...string) *Process {
	t.Helper()
	return StartIn(t, t.TempDir(), env, args...)
}

// StartIn is Start in a given directory.
func StartIn(t testing.TB, dir string, env []string, args ...string) *Process {
	t.Helper()
	return StartOther(t, Henge(t), dir, env, args...)
}

// StartOther is StartIn for any program, by its path or by a name on PATH.
func StartOther(t testing.TB, path, dir string, env []string, args ...string) *Process {
	t.Helper()
	p := &Process{t: t, cmd: exec.Command(path, args...), exited: make(chan struct{})}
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
		p.Kill()
		if text := p.Output(); t.Failed() || strings.Contains(text, "DATA RACE") || strings.Contains(text, "panic:") {
			t.Errorf("%s %s printed:\n%s", filepath.Base(path), strings.Join(args, " "), text)
		}
	})
	return p
}

// Output returns what it has printed so far, to standard output and standard error.
func (p *Process) Output() string { return p.output.String() }

// Said reports whether it has printed the text.
func (p *Process) Said(text string) bool { return strings.Contains(p.Output(), text) }

// AwaitOutput returns once it has printed the text so many times.
func (p *Process) AwaitOutput(text string, times int) {
	p.t.Helper()
	p.await(fmt.Sprintf("it prints %q", text), func() bool { return strings.Count(p.Output(), text) >= times })
}

// await fails the test if the process exits first.
func (p *Process) await(what string, condition func() bool) {
	p.t.Helper()
	Eventually(p.t, what, func() bool {
		select {
		case <-p.exited:
			require.True(p.t, condition(), "the process exited before %s", what)
			return true
		default:
			return condition()
		}
	})
}

// Pid is its id.
func (p *Process) Pid() int { return p.cmd.Process.Pid }

// Exited is closed once it has.
func (p *Process) Exited() <-chan struct{} { return p.exited }

// Wait returns the exit status.
func (p *Process) Wait() int {
	p.t.Helper()
	select {
	case <-p.exited:
	case <-time.After(Patience):
		p.t.Fatal("the process did not exit")
	}
	return p.cmd.ProcessState.ExitCode()
}

// Signal sends one to a process that is running.
func (p *Process) Signal(signal syscall.Signal) {
	p.t.Helper()
	require.NoError(p.t, p.cmd.Process.Signal(signal))
}

// Kill returns once it is gone.
func (p *Process) Kill() {
	_ = p.cmd.Process.Kill() // It may have exited.
	p.Wait()
}

// Terminate asks it to stop, and requires it to succeed.
func (p *Process) Terminate() {
	p.t.Helper()
	p.Signal(syscall.SIGTERM)
	require.Zero(p.t, p.Wait())
}

// AwaitReady returns once /readyz succeeds at a plain HTTP port.
func (p *Process) AwaitReady(address string) {
	p.t.Helper()
	p.AwaitPage(address, "/readyz")
}

// AwaitPage is AwaitReady for any path.
func (p *Process) AwaitPage(address, path string) {
	p.t.Helper()
	p.await(address+" is ready", func() bool {
		status, _ := Get(address, path)
		return status == http.StatusOK
	})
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
