//go:build linux

package localetcd_test

import (
	"context"
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/localetcd"
	"github.com/hengedb/henge/test/program"
)

func threeMembers(t *testing.T) (configs []localetcd.Config) {
	host, all := program.ClaimHost(t), make([]string, 3)
	for i := range all {
		all[i] = fmt.Sprint(host, ":", 7300+10*i)
		configs = append(configs, localetcd.Config{Dir: t.TempDir(), ClientAddress: all[i], Members: localetcd.Members{All: all, Self: all[i]}})
	}
	return configs
}

func TestAMajorityWithoutDataFoundsNothing(t *testing.T) {
	empty := threeMembers(t)[:2]
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	outcomes := make(chan error)
	for _, config := range empty {
		go func() {
			server, err := localetcd.StartContext(ctx, config)
			if err == nil {
				server.Stop()
			}
			outcomes <- err
		}()
	}
	for range empty {
		require.ErrorIs(t, <-outcomes, context.DeadlineExceeded)
	}
	for _, config := range empty {
		require.NoDirExists(t, filepath.Join(config.Dir, "member"))
	}
}

func TestAMemberWithALongerListLeavesTheClusterItsMajority(t *testing.T) {
	configs := threeMembers(t)
	first := configs[0]
	first.Members.All = first.Members.All[:1]
	client := connect(t, start(t, first).Address())

	_, err := localetcd.Start(configs[1])
	require.ErrorContains(t, err, "another list of members")
	listed, err := client.MemberList(patient(t))
	require.NoError(t, err)
	require.Len(t, listed.Members, 1)
}
