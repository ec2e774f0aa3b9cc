package commands_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/masterkey"
	"github.com/hengedb/henge/test/cluster"
)

func TestAKeyIsRetiredOnceEveryNodeHasMovedOn(t *testing.T) {
	c := cluster.Start(t, cluster.Options{Secure: true, Ranges: 1, Tick: 20 * time.Millisecond})
	s, secrets := shell{t, strings.Join(c.Addresses(), ",")}, "--secrets="+filepath.Dir(c.MasterKey)
	read := func() masterkey.Keys {
		keys, err := masterkey.Read(c.MasterKey)
		require.NoError(t, err)
		return keys
	}
	await := func(part string) {
		for deadline := time.Now().Add(cluster.Patience); !strings.Contains(s.words("key status", secrets), part); time.Sleep(10 * time.Millisecond) {
			require.True(t, time.Now().Before(deadline), "the status never said %q", part)
		}
	}
	old := read().Current().ID
	await("storage-3 " + old + " current")
	require.Contains(t, s.run("key retire", secrets), "has no old key")

	c.Nodes[2].Stop()
	said := s.run("key rotate", secrets)
	current := read().Current().ID
	require.Contains(t, said, current)
	await("storage-1 " + current + " current storage-2 " + current + " current storage-3 down")
	s.fails("do not report master key "+current+": storage-3;", "key retire", secrets)
	require.Len(t, read(), 2)

	require.NoError(t, c.Nodes[2].Start())
	await("can be retired")
	require.Contains(t, s.run("key status --json", secrets), `{"name":"storage-3","master_key":"`+current+`","state":"current"}`)
	require.Contains(t, s.run("key retire", secrets), old)
	require.Len(t, read(), 1)

	s.fails("there is no secrets directory", "key rotate --secrets none")
	require.NoError(t, os.Remove(c.MasterKey))
	s.fails("the master key cannot be read", "key rotate", secrets)
	require.NoError(t, masterkey.Create(c.MasterKey))
	s.run("key rotate", secrets)
	await("not in this file")
	s.fails("no key was retired", "key retire", secrets)
}
