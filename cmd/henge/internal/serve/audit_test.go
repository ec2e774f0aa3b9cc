package serve

import (
	"bytes"
	"log/slog"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheAuditLogRotatesAndOutlastsItsFile(t *testing.T) {
	var stderr, log bytes.Buffer
	dir := filepath.Join(t.TempDir(), "logs")
	path, logger := filepath.Join(dir, auditFile), slog.New(slog.NewTextHandler(&log, nil))
	_, err := openAuditLog(path, &stderr, logger)
	require.ErrorIs(t, err, os.ErrNotExist)
	require.NoError(t, os.Mkdir(dir, 0o700))
	_, err = openAuditLog(dir, &stderr, logger)
	require.ErrorContains(t, err, "not a plain file")

	require.NoError(t, os.WriteFile(path, nil, 0o600))
	require.NoError(t, os.Truncate(path, auditMegabytes*megabyte))
	audit, err := openAuditLog(path, &stderr, logger)
	require.NoError(t, err)
	audit.logger("gateway-1").Info("first")
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Regexp(t, `^\{.*"msg":"first","instance":"gateway-1"\}\n$`, string(text))
	files, err := os.ReadDir(dir)
	require.NoError(t, err)
	require.Len(t, files, 2)
	require.Empty(t, stderr.String())

	require.NoError(t, audit.closeAfter(nil))
	require.NoError(t, os.RemoveAll(dir))
	require.NoError(t, os.WriteFile(dir, nil, 0o600))
	audit.logger("gateway-1").Info("second")
	require.Contains(t, stderr.String(), `"msg":"second"`)
	require.Contains(t, log.String(), "cannot be written")
}
