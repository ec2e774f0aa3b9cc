package commands

import (
	"errors"
	"fmt"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/hengedb/henge/cmd/henge/internal/connection"
	"github.com/hengedb/henge/pkg/api/hengev1"
)

func alterKeyspaceCommand(flags *connection.Flags) *cobra.Command {
	var replication string
	var noWait bool
	cmd := &cobra.Command{
		Use:   "alter NAME",
		Short: "Change a keyspace's replication, while it serves",
		Long: "Change a keyspace's replication, while it serves. One count is for every datacenter that has replicas now.\n" +
			"With a count by datacenter, those not named stay as they are, and 0 takes the keyspace out of one.",
		Example: "  henge keyspace alter shop --replication 5\n  henge keyspace alter shop --replication west=3\n  henge keyspace alter shop --replication east=0",
		Args:    takes(1, 1),
		RunE: connected(flags, func(c *call, args []string) (err error) {
			if replication == "" {
				return errors.New("say what to change, such as --replication 3")
			}
			request := &hengev1.AlterKeyspaceRequest{Name: args[0]}
			if request.ReplicationFactor, request.Replication, err = parseReplication(replication); err != nil {
				return err
			}
			altered, err := c.client.Schema().AlterKeyspace(c.ctx, request)
			if err != nil {
				return err
			}
			keyspace := altered.GetKeyspace()
			if noWait {
				return c.report(altered, sentence("keyspace %s is changing to %s; `henge status` shows the progress", keyspace.GetName(), replicationOf(keyspace)))
			}
			if err := c.await(&hengev1.StatusRequest{}, unsettledIn(keyspace)); err != nil {
				return err
			}
			return c.report(altered, sentence("keyspace %s now has the replicas %s", keyspace.GetName(), replicationOf(keyspace)))
		}),
	}
	cmd.Flags().StringVar(&replication, "replication", "", "replicas in every datacenter that has some, or by datacenter as `N|DC=N,...`")
	cmd.Flags().BoolVar(&noWait, "no-wait", false, "return at once, while replicas are added and dropped")
	return cmd
}

func unsettledIn(keyspace *hengev1.Keyspace) func(*hengev1.StatusResponse) string {
	return func(status *hengev1.StatusResponse) string {
		var ranges, left int
		var moved uint64
		for _, r := range status.GetRanges() {
			if r.GetKeyspace() != keyspace.GetName() {
				continue
			}
			if ranges++; r.GetUnsettled() || moving(r.GetRange()) {
				left, moved = left+1, moved+r.GetMovedBytes()
			}
		}
		if left == 0 {
			return ""
		}
		return fmt.Sprintf("%s: %d of %d ranges done, and %s copied of those under way", keyspace.GetName(), ranges-left, ranges, humanize.IBytes(moved))
	}
}
