//go:build linux

package processes

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/test/program"
)

var children = []string{"etcd-1", "gateway-1", "metering-1", "repair-1", "router-1", "storage-1", "storage-2", "storage-3"}

// cluster is an address and a directory, and the `henge up` that last ran on them.
type cluster struct {
	*program.Process
	api
	t         *testing.T
	host, dir string
	env       []string
}

func newCluster(t *testing.T) *cluster {
	return &cluster{t: t, host: program.ClaimHost(t), dir: filepath.Join(t.TempDir(), "data")}
}

// inBothModes runs the test with each value of --processes.
func inBothModes(t *testing.T, test func(t *testing.T, mode string)) {
	t.Parallel()
	for name, mode := range map[string]string{"one process": "--processes=false", "processes": "--processes"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, mode)
		})
	}
}

func (c *cluster) upArgs(flags ...string) []string {
	return append([]string{"up", "--host", c.host, "--dir", c.dir}, flags...)
}

// up returns once the cluster is ready.
func (c *cluster) up(flags ...string) *cluster {
	c.t.Helper()
	c.Process = program.Start(c.t, c.env, c.upArgs(flags...)...)
	// Children that outlive the test by a moment could still be writing to its directory.
	up := c.Process
	c.t.Cleanup(func() {
		pids := c.pids()
		up.Kill()
		awaitGone(c.t, pids)
	})
	c.AwaitReady(c.host + ":7401")
	c.api = connect(c.t, c.host+":7400")
	return c
}

// service starts one service by hand, in the place that it has in `henge up`.
func (c *cluster) service(name string, flags ...string) *program.Process {
	c.t.Helper()
	kind, number, _ := strings.Cut(name, "-")
	args := []string{kind, "--name", name, "--host", c.host}
	if kind == "storage" || kind == "etcd" {
		args = append(args, "--dir", filepath.Join(c.dir, name))
	}
	if kind == "storage" {
		args = append(args, "--port", strconv.Itoa(7500+10*int(number[0]-'1')))
	}
	return program.Start(c.t, c.env, append(args, flags...)...)
}

// pids returns the contents of the pid files, by name.
func (c *cluster) pids() map[string]int {
	pids := map[string]int{}
	for _, name := range children {
		if text, err := os.ReadFile(filepath.Join(c.dir, "run", name+".pid")); err == nil {
			pids[name], err = strconv.Atoi(strings.TrimSpace(string(text)))
			require.NoError(c.t, err)
		}
	}
	return pids
}

func (c *cluster) signal(name string, signal syscall.Signal) {
	c.t.Helper()
	pid := c.pids()[name]
	require.Positive(c.t, pid, "%s has no pid file", name)
	require.NoError(c.t, syscall.Kill(pid, signal))
}

// killChild returns once the supervisor has noticed.
func (c *cluster) killChild(name string) {
	c.t.Helper()
	pid := c.pids()[name]
	c.signal(name, syscall.SIGKILL)
	program.Eventually(c.t, name+"'s pid file is gone", func() bool { return c.pids()[name] != pid })
}

// pause returns once the child has stopped running.
func (c *cluster) pause(name string) {
	c.t.Helper()
	c.signal(name, syscall.SIGSTOP)
	program.Eventually(c.t, name+" is paused", func() bool { return state(c.pids()[name]) == 'T' })
}

// state is the letter that ps shows for a process, or 0 if there is no such process.
func state(pid int) byte {
	stat, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	if _, afterName, found := strings.Cut(string(stat), ") "); err == nil && found {
		return afterName[0]
	}
	return 0
}

func awaitGone(t *testing.T, pids map[string]int) {
	t.Helper()
	for name, pid := range pids {
		program.Eventually(t, name+" is gone", func() bool { return state(pid) == 0 || state(pid) == 'Z' })
	}
}
