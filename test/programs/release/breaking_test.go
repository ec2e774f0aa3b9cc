//go:build programs

package release

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/test/program"
)

func TestOnlyABreakOfThePublicAPIIsRefused(t *testing.T) {
	buf, err := exec.LookPath("buf")
	require.NoError(t, err)
	for name, change := range map[string]struct{ file, old, new, want string }{
		"a removed field":   {"v1/value.proto", "sint32 months = 1;", "", `field "1" with name "months" on message "Duration" was deleted`},
		"an added field":    {"v1/value.proto", "sint32 months = 1;", "sint32 months = 1; sint32 years = 99;", ""},
		"an internal break": {"cluster/v1/catalog.proto", "string name = ", "string other_name = ", ""},
	} {
		t.Run(name, func(t *testing.T) {
			// No history and no remote.
			dir := t.TempDir()
			run(t, program.Root(t), nil, "cp", "-R", "Makefile", "buf.yaml", "proto", dir)
			path := filepath.Join(dir, "proto", "henge", change.file)
			text, err := os.ReadFile(path)
			require.NoError(t, err)
			require.Contains(t, string(text), change.old)
			require.NoError(t, os.WriteFile(path, []byte(strings.Replace(string(text), change.old, change.new, 1)), 0o600))

			printed, err := exec.Command("make", "-C", dir, "breaking", "TOOLS="+filepath.Dir(buf)).CombinedOutput()
			require.Equal(t, change.want == "", err == nil, "%s", printed)
			require.Contains(t, string(printed), change.want)
		})
	}
}
