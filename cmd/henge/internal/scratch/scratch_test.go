package scratch

import (
	"io"
	"math"
	"os"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"
)

func TestAFileReadsBackAnywhereAndIsNotInTheClear(t *testing.T) {
	directory := t.TempDir()
	t.Setenv("TMPDIR", directory)
	f, err := New()
	require.NoError(t, err)
	defer f.Close()
	text := strings.Repeat("a secret row\n", 400)
	for line := range strings.Lines(text) {
		_, err := io.WriteString(f, line)
		require.NoError(t, err)
	}
	require.NoError(t, iotest.TestReader(io.NewSectionReader(f, 0, int64(len(text))), []byte(text)))

	stored, err := io.ReadAll(io.NewSectionReader(f.file, 0, math.MaxInt64))
	require.NoError(t, err)
	require.Len(t, stored, len(text))
	require.NotContains(t, string(stored), "secret")
	named, err := os.ReadDir(directory)
	require.NoError(t, err)
	require.Empty(t, named)
}
