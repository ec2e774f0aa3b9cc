package backup_test

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/backup"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/limits"
)

func withOneRow(t *testing.T) (*site, backup.Directory, string) {
	s, store := small(t), newStore(t)
	s.cql("CREATE TYPE point (x int)", "CREATE TABLE t (k int PRIMARY KEY, at point) WITH mode = 'ordered'", "INSERT INTO t (k, at) VALUES (1, {x: 1})")
	return s, store, s.backUp(store)
}

func TestAnyDamageIsRefusedBeforeAnythingChanges(t *testing.T) {
	t.Parallel()
	s, store, older := withOneRow(t)
	name, revision := s.backUp(store), s.Catalog().Revision()
	files, err := filepath.Glob(filepath.Join(string(store), name, "*"))
	require.NoError(t, err)
	require.Len(t, files, 3)
	for _, file := range files {
		whole, err := os.ReadFile(file)
		require.NoError(t, err)
		flipped := slices.Clone(whole)
		flipped[max(bytes.Index(whole, []byte("main")), 5)] ^= 1
		for _, damaged := range [][]byte{flipped, whole[:len(whole)/2], {}, append(slices.Clone(whole), 'x')} {
			require.NoError(t, os.WriteFile(file, damaged, 0o600))
			_, err := s.plan(store, "", backup.Selection{Into: "copy"})
			refused(t, err, fault.Corrupt, filepath.Base(file))
		}
		require.NoError(t, os.Remove(file))
		_, err = s.plan(store, "", backup.Selection{Into: "copy"})
		require.ErrorContains(t, err, filepath.Base(file), "an older backup does not stand in unasked")
		require.NoError(t, os.WriteFile(file, whole, 0o600))
	}
	require.Equal(t, revision, s.Catalog().Revision())

	// As an editor or a transfer in text mode leaves it.
	manifest := filepath.Join(string(store), older, "manifest.json")
	text, err := os.ReadFile(manifest)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(manifest, append([]byte("\ufeff"), bytes.ReplaceAll(text, []byte("\n"), []byte("\r\n"))...), 0o600))
	s.restore(store, older, backup.Selection{Into: "copy"})

	require.NoError(t, os.WriteFile(manifest, bytes.Replace(text, []byte(`"format": 1`), []byte(`"format": 2`), 1), 0o600))
	_, err = s.plan(store, older, backup.Selection{})
	refused(t, err, fault.InvalidRequest, "format 2")
}

func TestARestoreReplacesNothing(t *testing.T) {
	t.Parallel()
	s, store, _ := withOneRow(t)
	for message, selection := range map[string]backup.Selection{
		"table main.t already exists": {},
		"no keyspace":                 {Keyspace: "other"},
		"no table":                    {Keyspace: "main", Tables: []string{"u"}},
		"a table's name":              {As: "a b"},
		"a keyspace's name":           {Into: "a b"},
		"Henge's own":                 {Into: "system_henge"},
		"needs that many":             {Into: "copy", ReplicationFactor: 2},
		"no users":                    {Users: true},
	} {
		_, err := s.plan(store, "", selection)
		require.ErrorContains(t, err, message)
	}
	s.restore(store, "", backup.Selection{As: "u"})
	require.Equal(t, s.cql("SELECT * FROM t"), s.cql("SELECT * FROM u"))

	s.cql("DROP TABLE t", "DROP TABLE u", "DROP TYPE point", "CREATE TYPE point (x text)")
	_, err := s.plan(store, "", backup.Selection{})
	refused(t, err, fault.AlreadyExists, "another version of a user type")
}

func TestAnUnfinishedTableServesNobody(t *testing.T) {
	t.Parallel()
	s, store, name := withOneRow(t)
	rows := s.cql("SELECT * FROM t", "DROP TABLE t")
	begin := func() *backup.Restore {
		r, err := s.plan(store, name, backup.Selection{})
		require.NoError(t, err)
		require.NoError(t, r.Begin(t.Context()))
		return r
	}
	interrupted, cancel := context.WithCancel(t.Context())
	cancel()
	require.Error(t, begin().Finish(interrupted, func(int64) {}))
	require.Empty(t, s.Catalog().Tables)

	abandoned := begin()
	require.True(t, s.describe("main", "t").Restoring)
	_, err := s.db.Get(t.Context(), &hengev1.GetRequest{Table: "t"})
	refused(t, err, fault.TableRestoring, "being restored")
	for _, statement := range []string{"SELECT * FROM t", "INSERT INTO t (k) VALUES (2)", "ALTER TABLE t ADD v int", "TRUNCATE t", "CREATE INDEX ON t (k)"} {
		_, err := s.try(statement)
		require.Error(t, err, statement)
	}
	require.Empty(t, s.begin(store).Tables)

	// The backup that has just begun is not complete, and so not the latest.
	s.restore(store, "", backup.Selection{})
	require.Error(t, abandoned.Finish(t.Context(), func(int64) {}))
	require.Equal(t, rows, s.cql("SELECT * FROM t"))
}

func TestOnlySoManyBackupsRunAtOnce(t *testing.T) {
	t.Parallel()
	s, store, _ := withOneRow(t)
	var last *backup.Taking
	for range limits.Backups {
		last = s.begin(store)
	}
	_, err := backup.Begin(t.Context(), s.db.BackupStep, store, &clusterv1.BeginBackup{}, "")
	refused(t, err, fault.LimitExceeded, "at once")
	require.NoError(t, last.Finish(t.Context(), func(backup.Amount) {}))
	s.backUp(store)
}

func TestABackupWhoseFolderIsDeletedMeanwhileFails(t *testing.T) {
	t.Parallel()
	s, store, older := withOneRow(t)
	taking := s.begin(store)
	require.NoError(t, store.Delete(t.Context(), taking.Name))
	refused(t, taking.Finish(t.Context(), func(backup.Amount) {}), fault.Corrupt, "is missing")
	names, err := backup.Names(t.Context(), store)
	require.NoError(t, err)
	require.Equal(t, []string{older}, names)
}
