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
	etcd := "up"
	if !status.GetEtcdUp() {
		etcd = "down: reads and writes go on, and changes to the schema and the ring wait"
	}
	running := func(count uint32, without string) string {
		switch {
		case !status.GetEtcdUp():
			return "waiting for etcd"
		case count == 0:
			return "none running: " + without
		default:
			return fmt.Sprintf("%d running", count)
		}
	}
	return [][]string{
		{"cluster", status.GetClusterId()},
		{"etcd", etcd},
		{"repair", running(status.GetRepairers(), "replicas are not compared, and deleted rows keep their space; start `henge repair`")},
		{"metering", running(status.GetMeters(), "gateways that meter keep their last rates, and hold their usage back; start `henge metering`")},
	}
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
