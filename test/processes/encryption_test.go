//go:build linux

package processes

import (
	"bytes"
	"crypto/rand"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/masterkey"
	"github.com/hengedb/henge/test/program"
)

// files returns the contents of those whose paths, within the cluster's directory, begin with a prefix.
func (c *cluster) files(prefix string) map[string][]byte {
	files := map[string][]byte{}
	require.NoError(c.t, fs.WalkDir(os.DirFS(c.dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && strings.HasPrefix(path, prefix) {
			files[path], err = os.ReadFile(filepath.Join(c.dir, path))
		}
		return err
	}))
	return files
}

func (c *cluster) upWith(secrets string, flags ...string) {
	c.Process = program.Start(c.t, nil, c.upArgs(append(flags, "--secrets", secrets)...)...)
	c.AwaitOutput("Ctrl-C", 1)
}

func holding(files map[string][]byte, marker string) (paths []string) {
	for path, content := range files {
		if bytes.Contains(content, []byte(marker)) {
			paths = append(paths, path)
		}
	}
	return paths
}

func TestAfterInitNoFileHoldsARow(t *testing.T) {
	t.Parallel()
	before, after, secrets := rand.Text(), rand.Text(), filepath.Join(t.TempDir(), "secrets")
	c := newCluster(t).up()
	c.henge(0, "table", "create", "canaries", "id:text", "v:text", "n:int", "--key", "id")
	c.henge(0, "put", "canaries", "id="+before, "v="+before)
	c.Terminate()
	require.NotEmpty(t, holding(c.files("storage-1"), before))

	require.Zero(t, program.Start(t, nil, "init", "--secrets", secrets).Wait())
	secured := func(status int, args ...string) string { return c.henge(status, append(args, "--secrets", secrets)...) }
	c.upWith(secrets, "--processes", "--log-level", "debug")
	secured(0, "put", "canaries", "id="+after, "v="+after)
	require.Contains(t, secured(1, "put", "canaries", "id="+after, "--if", "v = '"+before+"'"), "the condition is false")
	secured(0, "key", "rotate")
	program.Eventually(t, "every node has the new key", func() bool { return strings.Contains(secured(0, "key", "status"), "can be retired") })
	secured(0, "key", "retire")
	pids := c.pids()
	c.Kill()
	awaitGone(t, pids)

	files := c.files("")
	files["the log"] = []byte(c.Output())
	require.Empty(t, holding(files, before))
	require.Empty(t, holding(files, after))
	require.Contains(t, strings.Join(holding(files, "canaries"), " "), "etcd-1")

	stored, key := c.files("storage-"), filepath.Join(secrets, masterkey.FileName)
	require.NoError(t, os.Rename(key, key+".right"))
	require.Contains(t, refusal(t, c.upArgs("--secrets", secrets)...), "lacks master.key")
	require.NoError(t, masterkey.Create(key))
	require.Contains(t, refusal(t, c.upArgs("--secrets", secrets, "--processes")...), "made by another `henge init`")
	require.Contains(t, refusal(t, c.upArgs()...), "--secrets")
	require.Equal(t, stored, c.files("storage-"))

	require.NoError(t, os.Rename(key+".right", key))
	c.upWith(secrets)
	rows := secured(0, "scan", "canaries")
	require.Contains(t, rows, before)
	require.Contains(t, rows, after)
}
