package commands

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/hengedb/henge/cmd/henge/internal/connection"
)

func statusCommand(flags *connection.Flags) *cobra.Command {
	return &cobra.Command{
		Use:   "status",
		Short: "Show the cluster's storage nodes",
		Args:  takes(0, 0),
		RunE: connected(flags, func(c *call, _ []string) error {
			status, err := c.client.Status(c.ctx)
			if err != nil {
				return err
			}
			etcd := "up"
			if !status.GetEtcdUp() {
				etcd = "down: reads and writes go on, and schema changes wait"
			}
			nodes := [][]string{{"NODE", "STATE", "ADDRESS", "DATACENTER", "RACK", "REPLICAS", "LEADERS", "DISK", "HINTS", "CANNOT REACH"}}
			for _, node := range status.GetNodes() {
				state, leaders, disk, hints := "down", "", "", ""
				if node.GetUp() {
					state, leaders, disk, hints = "up", fmt.Sprint(node.GetLeaders()), humanize.IBytes(node.GetDiskBytes()), fmt.Sprint(node.GetHints())
				}
				nodes = append(nodes, []string{
					node.GetName(), state, node.GetAddress(), node.GetDatacenter(), node.GetRack(),
					fmt.Sprint(node.GetReplicas()), leaders, disk, hints, strings.Join(node.GetCannotReach(), ", "),
				})
			}
			return c.report(status, [][]string{{"cluster", status.GetClusterId()}, {"etcd", etcd}}, nodes)
		}),
	}
}
