package commands

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/hengedb/henge/cmd/henge/internal/connection"
	"github.com/hengedb/henge/pkg/api/hengev1"
)

func statusCommand(flags *connection.Flags) *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:   "status",
		Short: "Show the cluster's storage nodes, ranges, moves and repairs",
		Args:  takes(0, 0),
		RunE: connected(flags, func(c *call, _ []string) error {
			status, err := c.client.Status(c.ctx)
			if err != nil {
				return err
			}
			grids := [][][]string{servicesGrid(status), nodeGrid(status.GetNodes())}
			return c.report(status, append(grids, rangeGrids(status.GetRanges(), all)...)...)
		}),
	}
	cmd.Flags().BoolVar(&all, "ranges", false, fmt.Sprintf("list every range, even if there are more than %d", listedRanges))
	return cmd
}

func servicesGrid(status *hengev1.StatusResponse) [][]string {
	etcd, repair := "up", fmt.Sprintf("%d running", status.GetRepairers())
	switch {
	case !status.GetEtcdUp():
		etcd, repair = "down: reads and writes go on, and changes to the schema and the ring wait", "waiting for etcd"
	case status.GetRepairers() == 0:
		repair = "none running: replicas are not compared, and deleted rows keep their space; start `henge repair`"
	}
	return [][]string{{"cluster", status.GetClusterId()}, {"etcd", etcd}, {"repair", repair}}
}

func nodeGrid(nodes []*hengev1.NodeStatus) [][]string {
	grid := [][]string{{"NODE", "STATE", "ADDRESS", "DATACENTER", "RACK", "REPLICAS", "LEADERS", "DATA", "DISK", "HINTS", "CANNOT REACH"}}
	for _, node := range nodes {
		row := []string{node.GetName(), nodeState(node), node.GetAddress(), node.GetDatacenter(), node.GetRack(), fmt.Sprint(node.GetReplicas())}
		if node.GetUp() {
			row = append(row, fmt.Sprint(node.GetLeaders()), humanize.IBytes(node.GetDataBytes()), humanize.IBytes(node.GetDiskBytes()),
				fmt.Sprint(node.GetHints()), strings.Join(node.GetCannotReach(), ", "))
		}
		grid = append(grid, row)
	}
	return grid
}

// nodeState is like "up" or "up, leaving, disk full".
func nodeState(node *hengev1.NodeStatus) string {
	state := "down"
	if node.GetUp() {
		state = "up"
	}
	if node.GetState() != hengev1.NodeState_NODE_STATE_UNSPECIFIED {
		state += ", " + strings.ToLower(strings.TrimPrefix(node.GetState().String(), "NODE_STATE_"))
	}
	if node.GetDiskFull() {
		state += ", disk full"
	}
	if node.GetDamaged() {
		state += ", damaged"
	}
	return state
}
