package supervisor_test

import (
	"bytes"
	"context"
	"log/slog"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/cmd/henge/internal/supervisor"
)

// shell returns a supervisor of shell scripts, its run directory, and its children's output.
func shell(t *testing.T) (*supervisor.Supervisor, string, *bytes.Buffer) {
	dir, output := t.TempDir(), new(bytes.Buffer)
	return supervisor.New(supervisor.Config{
		Program: "sh", RunDir: dir, RestartAfter: time.Millisecond, Output: output, Log: slog.New(slog.DiscardHandler),
	}), dir, output
}

func TestAChildThatCannotStartGivesItsReason(t *testing.T) {
	s, dir, output := shell(t)
	_, err := s.Start(t.Context(), "a", []string{"-c", `printf '{"msg":1}\nstray\nhenge: the disk is full' >&2; exit 1`})
	require.EqualError(t, err, "the disk is full")
	require.Equal(t, "{\"msg\":1}\na: stray\n", output.String())
	require.NoFileExists(t, supervisor.PIDFile(dir, "a"))

	_, err = s.Start(t.Context(), "b", []string{"-c", "exit 3"})
	require.EqualError(t, err, "exit status 3")
}

func TestAChildIsRestartedUntilItStaysUp(t *testing.T) {
	s, dir, _ := shell(t)
	// Its first life serves until told, the second fails to start, and the third stays.
	script := `cd "$0"; echo >> lives
		case $(($(wc -l < lives))) in
		1) echo serving; until [ -e die ]; do sleep 0.01; done ;;
		2) exit 1 ;;
		*) trap 'exit 0' TERM; echo serving; while :; do sleep 0.01; done ;;
		esac`
	child, err := s.Start(t.Context(), "a", []string{"-c", script, dir})
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(dir+"/die", nil, 0o600))
	require.Eventually(t, func() bool {
		lives, _ := os.ReadFile(dir + "/lives")
		return len(lives) == 3 && child.Ready()
	}, 30*time.Second, time.Millisecond)

	s.WindDown()
	require.NoError(t, child.Stop(t.Context()))
	require.NoFileExists(t, supervisor.PIDFile(dir, "a"))
}

func TestAChildThatWillNotStopIsKilled(t *testing.T) {
	s, _, _ := shell(t)
	child, err := s.Start(t.Context(), "a", []string{"-c", `trap '' TERM; echo serving; read -r never`})
	require.NoError(t, err)

	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	s.WindDown()
	require.ErrorContains(t, child.Stop(ctx), "killed")
	require.False(t, child.Ready())
}
