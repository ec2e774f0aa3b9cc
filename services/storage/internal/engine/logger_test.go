package engine

import (
	"errors"
	"io/fs"
	"log/slog"
	"strings"
	"testing"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/stretchr/testify/require"
)

func TestPebblesMessagesLoseTheirKeys(t *testing.T) {
	db, err := pebble.Open("/", &pebble.Options{FS: vfs.NewMem(), Logger: logger{slog.New(slog.DiscardHandler)}})
	require.NoError(t, err)
	defer db.Close()
	quoting := db.Compact(t.Context(), []byte("secret-2"), []byte("secret-1"), false)
	require.ErrorContains(t, quoting, "secret")
	require.ErrorIs(t, WithoutKeys(quoting), quoting)
	require.ErrorContains(t, WithoutKeys(quoting), "is not less than")
	require.NotContains(t, WithoutKeys(errors.Join(errDamaged, quoting)).Error(), "secret")

	var log strings.Builder
	require.PanicsWithValue(t, "key × at /data/1.sst: open /data/1.sst: permission denied", func() {
		l := logger{slog.New(slog.NewTextHandler(&log, nil))}
		l.Errorf("failed: %v", quoting)
		l.Fatalf("key %s at /data/1.sst: %v", []byte("secret"), &fs.PathError{Op: "open", Path: "/data/1.sst", Err: fs.ErrPermission})
	})
	require.Contains(t, log.String(), "is not less than")
	require.NotContains(t, log.String(), "secret")
}
