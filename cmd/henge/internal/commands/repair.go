package commands

import (
	"fmt"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/hengedb/henge/cmd/henge/internal/connection"
	"github.com/hengedb/henge/pkg/api/hengev1"
)

// RepairRun returns `run`, for under the command of the repair service.
func RepairRun(flags *connection.Flags) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run [TABLE]",
		Short: "Compare and mend replicas and indexes now",
		Long: "Compare and mend replicas and indexes now: those of one table, of the keyspace that --keyspace names, or else of everything.\n" +
			"The repair service does the same by itself, so this is never required.",
		Args: takes(0, 1),
	}
	cmd.RunE = connected(flags, func(c *call, args []string) error {
		request := &hengev1.RepairRequest{}
		if len(args) > 0 {
			request.Keyspace, request.Table = c.Keyspace, args[0]
		} else if cmd.Flags().Changed("keyspace") {
			request.Keyspace = c.Keyspace
		}
		done, err := repair(c, request)
		if err != nil {
			return err
		}
		summary := sentence("repaired %d ranges: %s", done.GetRanges(), describeRepair(done))
		if checked, mended := done.GetEntriesChecked(), done.GetEntriesMended(); checked+mended > 0 {
			summary = append(summary, []string{fmt.Sprintf("index entries: %s checked, %s mended", humanize.Comma(int64(checked)), humanize.Comma(int64(mended)))})
		}
		if condemned := done.GetReplicasCondemned(); condemned > 0 {
			summary = append(summary, []string{fmt.Sprintf("replicas of ordered tables that differed, and are being rebuilt: %d", condemned)})
		}
		return c.report(done, summary)
	})
	return cmd
}

func repair(c *call, request *hengev1.RepairRequest) (*hengev1.RepairResponse, error) {
	display := progress{out: c.errOut}
	defer display.clear()
	for {
		soFar, err := c.client.Cluster().Repair(c.ctx, request)
		if err != nil || soFar.GetResumeToken() == "" {
			return soFar, err
		}
		request.ResumeToken = soFar.GetResumeToken()
		display.show(fmt.Sprintf("%d of %d ranges: %s", soFar.GetRangesDone(), soFar.GetRanges(), describeRepair(soFar)))
	}
}

func describeRepair(r *hengev1.RepairResponse) string {
	return fmt.Sprintf("%s compared, %s mended, %s sent", countRows(int64(r.GetRowsCompared())), humanize.Comma(int64(r.GetRowsMended())), humanize.IBytes(r.GetBytesMoved()))
}
