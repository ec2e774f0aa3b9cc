package ring_test

import (
	"bytes"
	"os"
	"slices"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/masterkey"
	"github.com/hengedb/henge/services/storage"
	"github.com/hengedb/henge/test/cluster"
)

const encryptedGauge = "henge.storage.encrypted"

func TestAKeyThatDoesNotFitChangesNothing(t *testing.T) {
	s := startStocked(t, cluster.Options{Encrypted: true})
	node, right := s.Nodes[0], s.MasterKey
	node.Stop()
	s.Nodes[1].Stop()
	sound, othersKeys := node.Disk, s.Nodes[1].Files()[cluster.Dir+"/data-keys.json"]
	require.NoError(t, s.Nodes[1].Start())
	replaceKeys := func(content []byte) func() {
		return func() {
			file, err := node.Disk.Create(cluster.Dir+"/data-keys.json", vfs.WriteCategoryUnspecified)
			require.NoError(t, err)
			_, err = file.Write(bytes.Clone(content))
			require.NoError(t, err)
			require.NoError(t, file.Close())
		}
	}
	dropKeys := func() { require.NoError(t, node.Disk.Remove(cluster.Dir+"/data-keys.json")) }
	for _, mistake := range []struct {
		message string
		make    func()
	}{
		{"the node was given none", func() { s.MasterKey = "" }},
		{"the master key cannot be read", func() { s.MasterKey += ".gone" }},
		{"made by another `henge init`", s.Encrypt},
		{"not a whole master key file", func() { s.Encrypt(); require.NoError(t, os.Truncate(s.MasterKey, 40)) }},
		{"data-keys.json is damaged", replaceKeys(othersKeys[:len(othersKeys)/2])},
		{"data-keys.json lacks", replaceKeys(othersKeys)},
		{"data-keys.json lacks", dropKeys},
		{"data-keys.json lacks", func() { dropKeys(); s.MasterKey = "" }},
	} {
		node.Disk, s.MasterKey = sound.CrashClone(vfs.CrashCloneCfg{}), right
		mistake.make()
		before := node.Files()
		err := node.Start()
		require.ErrorContains(t, err, mistake.message)
		require.NotErrorIs(t, err, storage.ErrNotRebuilt)
		require.Equal(t, before, node.Files(), mistake.message)
	}

	node.Disk, s.MasterKey = sound, right
	require.NoError(t, node.Start())
	s.awaitWhole()
}

func TestAClearNodeIsEncryptedBeforeItServes(t *testing.T) {
	s := startStocked(t, cluster.Options{Nodes: 1})
	node := s.Nodes[0]
	exposed := func() (count int) {
		for _, content := range node.Files() {
			for _, row := range s.rows {
				count += bytes.Count(content, []byte(row[100:116]))
			}
		}
		return count
	}
	node.Stop()
	require.NoError(t, node.Start())
	s.eventually(func() bool { return s.tryPut(all, key(-1)) == nil })
	s.rows = s.scan(&hengev1.ScanRequest{Table: "t"})
	s.rows = slices.DeleteFunc(s.rows, func(row string) bool { return row == "c=-1 p=1" })
	require.Positive(t, exposed())
	require.Zero(t, s.Gauge("storage", encryptedGauge))

	cluster.LosePower(node)
	s.Encrypt()
	require.NoError(t, node.Start())
	require.Zero(t, exposed())
	require.EqualValues(t, 1, s.Gauge("storage", encryptedGauge))

	cluster.LosePower(node)
	require.NoError(t, node.Start())
	s.eventually(func() bool {
		rows, _ := s.tryScan(&hengev1.ScanRequest{Table: "t"})
		return len(rows) == len(s.rows)+1
	})
	s.delete(all, key(-1))
	s.serves(all)
}

// rotateAndRetire returns once the file has a new key, and no other.
func (r *ring) rotateAndRetire() {
	_, err := masterkey.Rotate(r.MasterKey)
	require.NoError(r.t, err)
	r.eventually(func() bool {
		_, err := masterkey.Retire(r.MasterKey, r.status().Nodes)
		return err == nil
	})
}

func TestANodeThatReportsAKeyNeedsNoOther(t *testing.T) {
	s := startStocked(t, cluster.Options{Encrypted: true})
	backup := s.Nodes[0].Disk.CrashClone(vfs.CrashCloneCfg{})
	s.rotateAndRetire()
	cluster.LosePower(s.Nodes...)

	sound := s.Nodes[0].Disk
	s.Nodes[0].Disk = backup
	err := s.Nodes[0].Start()
	require.ErrorContains(t, err, "has been retired from")
	require.NotErrorIs(t, err, storage.ErrLeft)
	s.Nodes[0].Disk = sound
	for _, node := range s.Nodes {
		require.NoError(t, node.Start())
	}
	s.serves(all)
}

func TestANodeThatHasLeftDoesNotAskForItsRetiredKey(t *testing.T) {
	s := startStocked(t, cluster.Options{Encrypted: true})
	require.NoError(t, s.NewNode().Start())
	s.Nodes[2].Stop()
	s.eventually(func() bool {
		_, err := s.Client().Cluster().RemoveNode(t.Context(), &hengev1.RemoveNodeRequest{Name: "storage-3"})
		return err == nil
	})
	s.rotateAndRetire()
	require.ErrorIs(t, s.Nodes[2].Start(), storage.ErrLeft)
}
