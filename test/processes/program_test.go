//go:build linux

package processes

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/test/program"
)

func TestMain(m *testing.M) { program.Main(m) }

// refusal runs a command that must fail, and returns what it printed.
func refusal(t *testing.T, args ...string) string {
	t.Helper()
	p := program.Start(t, nil, args...)
	require.Equal(t, 1, p.Wait())
	return p.Output()
}
