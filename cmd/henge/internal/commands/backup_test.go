package commands_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/backup"
	"github.com/hengedb/henge/test/cluster"
)

func TestABackupIsNotDeletedWhileItRuns(t *testing.T) {
	c, dest := cluster.Start(t, cluster.Options{Nodes: 1, Ranges: 1}), t.TempDir()
	s := shell{t, strings.Join(c.Addresses(), ",")}
	taking, err := backup.Begin(t.Context(), c.Client().BackupStep, backup.Directory(dest), &clusterv1.BeginBackup{}, "")
	require.NoError(t, err)
	s.fails("is being written", "backup delete", dest, taking.Name)

	require.NoError(t, taking.Finish(t.Context(), func(backup.Amount) {}))
	s.run("backup delete", dest, taking.Name)
	require.NotContains(t, s.run("backup list", dest), taking.Name)
}
