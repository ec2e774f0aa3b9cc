package commands_test

import (
	"context"
	"io"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/cmd/henge/internal/commands"
	"github.com/hengedb/henge/cmd/henge/internal/connection"
	"github.com/hengedb/henge/test/cluster"
)

// shell runs commands against a cluster. Their arguments are separated by spaces, and have none.
type shell struct {
	*testing.T
	addresses string
}

func newShell(t *testing.T) shell {
	return shell{t, strings.Join(cluster.Start(t, cluster.Options{}).Addresses(), ",")}
}

func (s shell) execute(stdin string, out, errOut io.Writer, line string, more ...string) error {
	return s.executeUntil(s.Context(), stdin, out, errOut, line, more...)
}

// executeUntil takes the end of ctx for an interrupt.
func (s shell) executeUntil(ctx context.Context, stdin string, out, errOut io.Writer, line string, more ...string) error {
	root := &cobra.Command{Use: "henge", SilenceErrors: true, SilenceUsage: true}
	var flags connection.Flags
	flags.Register(root)
	root.AddCommand(commands.All(&flags)...)
	root.SetArgs(append(strings.Fields("--addr="+s.addresses+" "+line), more...))
	root.SetIn(strings.NewReader(stdin))
	root.SetOut(out)
	root.SetErr(errOut)
	return root.ExecuteContext(ctx)
}

// pipe returns the output of a command that must succeed.
func (s shell) pipe(stdin, line string, more ...string) string {
	s.Helper()
	var out, errOut strings.Builder
	require.NoError(s, s.execute(stdin, &out, &errOut, line, more...), "%s\n%s", line, &errOut)
	return out.String()
}

func (s shell) run(line string, more ...string) string {
	s.Helper()
	return s.pipe("", line, more...)
}

func (s shell) fails(message, line string, more ...string) {
	s.Helper()
	require.ErrorContains(s, s.execute("", io.Discard, io.Discard, line, more...), message, line)
}

// words returns a command's output with its alignment taken out.
func (s shell) words(line string, more ...string) string {
	s.Helper()
	return strings.Join(strings.Fields(s.run(line, more...)), " ")
}
