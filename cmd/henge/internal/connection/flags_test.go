package connection

import (
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/hengev1"
)

func parse(args ...string) (*Flags, error) {
	flags, cmd := &Flags{}, &cobra.Command{}
	flags.Register(cmd)
	return flags, cmd.ParseFlags(args)
}

func TestAddresses(t *testing.T) {
	addresses := func(args ...string) []string {
		flags, err := parse(args...)
		require.NoError(t, err)
		return flags.addresses()
	}
	t.Setenv("HENGE_ADDR", "")
	require.Equal(t, []string{"127.0.0.1:7400"}, addresses())

	t.Setenv("HENGE_ADDR", "127.0.0.2")
	require.Equal(t, []string{"127.0.0.2:7400"}, addresses())
	require.Equal(t,
		[]string{"a:1", "b:7400", "[::1]:7400", "[::1]:7400", "[::1]:2"},
		addresses("--addr", "a:1, b,::1,[::1],[::1]:2,"))
}

func TestConsistency(t *testing.T) {
	flags, err := parse()
	require.NoError(t, err)
	require.Equal(t, hengev1.Consistency_CONSISTENCY_QUORUM, flags.Consistency())

	flags, err = parse("--consistency", "aLL")
	require.NoError(t, err)
	require.Equal(t, hengev1.Consistency_CONSISTENCY_ALL, flags.Consistency())

	for _, bad := range []string{"", "most", "unspecified"} {
		_, err = parse("--consistency", bad)
		require.ErrorContains(t, err, levelNames)
	}
}
