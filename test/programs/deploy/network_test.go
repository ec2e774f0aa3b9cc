//go:build programs

package deploy

import (
	"fmt"
	"net/netip"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/test/program"
)

// network stands for that between containers, with a loopback address for each.
type network struct {
	t     *testing.T
	block string
	last  int

	mu    sync.Mutex
	names map[string][]string
}

func newNetwork(t *testing.T) *network {
	claimed := netip.MustParseAddr(program.ClaimHost(t)).As4()
	return &network{t: t, block: fmt.Sprintf("127.1.%d.", claimed[3]), names: map[string][]string{}}
}

// join returns an address that has never been used, and adds it to a name's.
func (n *network) join(name string) string {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.last++
	address := fmt.Sprint(n.block, n.last)
	n.names[name] = append(n.names[name], address)
	return address
}

func (n *network) forget(name string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	delete(n.names, name)
}

func (n *network) lookup(name string) []string {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.names[name]
}

// container is a process's place: its address, and the local paths of what it has mounted.
type container struct {
	*program.Process
	network *network
	address string
	mounts  map[string]string
}

var (
	hostWord = regexp.MustCompile(`[a-z][a-z0-9.-]*(:\d+)?`)
	pathWord = regexp.MustCompile(`(^|[=\[ ])/[\w./-]+`)
)

// localize makes the only changes that the rendered text gets. A host that the network lacks fails the test,
// as does a path on no volume, which the image could not write to.
func (c *container) localize(text string) string {
	t := c.network.t
	t.Helper()
	text = hostWord.ReplaceAllStringFunc(text, func(word string) string {
		name, _, hasPort := strings.Cut(word, ":")
		addresses := c.network.lookup(name)
		if !hasPort && (!strings.Contains(name, ".") || len(addresses) == 0) {
			return word
		}
		require.Len(t, addresses, 1, "the addresses of %s", word)
		return addresses[0] + word[len(name):]
	})
	text = pathWord.ReplaceAllStringFunc(text, func(word string) string {
		before, path, _ := strings.Cut(word, "/")
		for target, source := range c.mounts {
			if rest, found := strings.CutPrefix("/"+path+"/", target+"/"); found {
				return before + filepath.Join(source, rest)
			}
		}
		require.Fail(t, "a path is on no volume", word)
		return word
	})
	return strings.ReplaceAll(text, "0.0.0.0", c.address)
}

func (c *container) start(path string, env map[string]string, args []string) {
	c.network.t.Helper()
	// Over a dozen processes share this machine.
	local := []string{"GOMAXPROCS=2", "AWS_EC2_METADATA_DISABLED=true"}
	for name, value := range env {
		local = append(local, name+"="+c.localize(value))
	}
	args = slices.Clone(args)
	for i, arg := range args {
		args[i] = c.localize(arg)
	}
	c.Process = program.StartOther(c.network.t, path, c.network.t.TempDir(), local, args...)
}

// await fails at once if the process has ended.
func (c *container) await(what string, condition func() bool) {
	c.network.t.Helper()
	program.Eventually(c.network.t, what, func() bool {
		select {
		case <-c.Exited():
			require.Fail(c.network.t, "it exited before "+what)
		default:
		}
		return condition()
	})
}
