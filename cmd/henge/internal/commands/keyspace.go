package commands

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hengedb/henge/cmd/henge/internal/connection"
	"github.com/hengedb/henge/cmd/henge/internal/rates"
	"github.com/hengedb/henge/cmd/henge/internal/tabledef"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
)

func keyspaceCommand(flags *connection.Flags) *cobra.Command {
	return group("keyspace", "Create, describe, list, alter and drop keyspaces",
		createKeyspaceCommand(flags),
		&cobra.Command{Use: "describe NAME", Short: "Show a keyspace and its ranges", Args: takes(1, 1), RunE: connected(flags, describeKeyspace)},
		&cobra.Command{Use: "list", Short: "List the keyspaces", Args: takes(0, 0), RunE: connected(flags, listKeyspaces)},
		alterKeyspaceCommand(flags), dropKeyspaceCommand(flags),
	)
}

func createKeyspaceCommand(flags *connection.Flags) *cobra.Command {
	var replication string
	var ranges uint32
	var mode hengev1.Mode
	cmd := &cobra.Command{
		Use:     "create NAME",
		Short:   "Create a keyspace",
		Example: "  henge keyspace create shop --replication 3\n  henge keyspace create shop --replication east=3,west=2",
		Args:    takes(1, 1),
		RunE: connected(flags, func(c *call, args []string) error {
			if ranges == 0 {
				return errors.New("--ranges must be at least 1")
			}
			request := &hengev1.CreateKeyspaceRequest{Name: args[0], RangeCount: ranges, DefaultMode: mode}
			var err error
			if request.ReplicationFactor, request.Replication, err = parseReplication(replication); err != nil {
				return err
			}
			created, err := c.client.Schema().CreateKeyspace(c.ctx, request)
			if err != nil {
				return err
			}
			return c.report(created, sentence("created keyspace %s", args[0]))
		}),
	}
	cmd.Flags().StringVar(&replication, "replication", "3", "replicas in every datacenter, or by datacenter as `N|DC=N,...`")
	cmd.Flags().Uint32Var(&ranges, "ranges", 16, "how many ranges it starts with")
	cmd.Flags().Var((*tabledef.ModeFlag)(&mode), "mode", "the mode of its tables that name none: ordered or tunable (default ordered, but tunable through CQL)")
	return cmd
}

// parseReplication returns one count for every datacenter, or a count for each.
func parseReplication(text string) (everywhere uint32, each map[string]uint32, err error) {
	if factor, err := strconv.ParseUint(text, 10, 32); err == nil && factor > 0 {
		return uint32(factor), nil, nil
	}
	each = map[string]uint32{}
	for part := range strings.SplitSeq(text, ",") {
		datacenter, count, _ := strings.Cut(part, "=")
		factor, err := strconv.ParseUint(count, 10, 32)
		if _, repeated := each[datacenter]; err != nil || repeated {
			return 0, nil, fmt.Errorf("--replication is a count from 1, or a count for each datacenter like east=3,west=2, not %.40q", text)
		}
		each[datacenter] = uint32(factor)
	}
	return 0, each, nil
}

func describeKeyspace(c *call, args []string) error {
	described, err := c.client.Schema().DescribeKeyspace(c.ctx, &hengev1.DescribeKeyspaceRequest{Name: args[0]})
	if err != nil {
		return err
	}
	ranges := [][]string{{"FIRST TOKEN", "LAST TOKEN", "EPOCH", "NODES", "MOVE"}}
	for _, r := range described.GetRanges() {
		ranges = append(ranges, []string{
			fmt.Sprint(r.GetFirstToken()), fmt.Sprint(r.GetLastToken()), fmt.Sprint(r.GetEpoch()), strings.Join(r.GetNodes(), ", "), describeMove(r),
		})
	}
	return c.report(described, keyspaceGrid(described.GetKeyspace()), ranges)
}

func listKeyspaces(c *call, _ []string) error {
	listed, err := c.client.Schema().ListKeyspaces(c.ctx, &hengev1.ListKeyspacesRequest{})
	if err != nil {
		return err
	}
	return c.report(listed, keyspaceGrid(listed.GetKeyspaces()...))
}

func keyspaceGrid(keyspaces ...*hengev1.Keyspace) [][]string {
	grid := [][]string{{"KEYSPACE", "REPLICATION", "RANGES", "DEFAULT MODE", "QUOTA"}}
	for _, keyspace := range keyspaces {
		grid = append(grid, []string{
			keyspace.GetName(), replicationOf(keyspace), fmt.Sprint(keyspace.GetRangeCount()),
			cmp.Or(tabledef.ModeName(keyspace.GetDefaultMode()), "ordered (CQL: tunable)"), rates.DescribeQuota(keyspace.GetQuota()),
		})
	}
	return grid
}

func replicationOf(keyspace *hengev1.Keyspace) string {
	var factors []string
	for _, datacenter := range slices.Sorted(maps.Keys(keyspace.GetReplication())) {
		factors = append(factors, fmt.Sprintf("%s=%d", datacenter, keyspace.GetReplication()[datacenter]))
	}
	return strings.Join(factors, ",")
}

func dropKeyspaceCommand(flags *connection.Flags) *cobra.Command {
	var dropTables bool
	cmd := &cobra.Command{
		Use:   "drop NAME",
		Short: "Delete a keyspace",
		Args:  takes(1, 1),
		RunE: connected(flags, func(c *call, args []string) error {
			dropped, err := c.client.Schema().DropKeyspace(c.ctx, &hengev1.DropKeyspaceRequest{Name: args[0], DropTables: dropTables})
			if fault.Is(err, fault.KeyspaceNotEmpty) {
				return fmt.Errorf("keyspace %s still has tables; drop them first, or pass --drop-tables to delete them and their rows", args[0])
			}
			if err != nil {
				return err
			}
			return c.report(dropped, sentence("dropped keyspace %s", args[0]))
		}),
	}
	cmd.Flags().BoolVar(&dropTables, "drop-tables", false, "also delete its tables and all their rows")
	return cmd
}
