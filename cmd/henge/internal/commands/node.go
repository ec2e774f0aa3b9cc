package commands

import (
	"fmt"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/proto"

	"github.com/hengedb/henge/cmd/henge/internal/connection"
	"github.com/hengedb/henge/pkg/api/hengev1"
)

func nodeCommand(flags *connection.Flags) *cobra.Command {
	decommission := departureCommand(flags, func(c *call, name string) (proto.Message, error) {
		return c.client.Cluster().DecommissionNode(c.ctx, &hengev1.DecommissionNodeRequest{Name: name})
	})
	decommission.Use, decommission.Short = "decommission NAME", "Have a running node hand over its replicas, and leave the cluster"
	remove := departureCommand(flags, func(c *call, name string) (proto.Message, error) {
		return c.client.Cluster().RemoveNode(c.ctx, &hengev1.RemoveNodeRequest{Name: name})
	})
	remove.Use, remove.Short = "remove NAME", "Give up a node that is down for good, and rebuild its replicas from the others"
	return group("node", "List, decommission and remove storage nodes",
		&cobra.Command{Use: "list", Short: "List the storage nodes", Args: takes(0, 0), RunE: connected(flags, listNodes)},
		decommission, remove,
	)
}

func listNodes(c *call, _ []string) error {
	status, err := c.client.Cluster().Status(c.ctx, &hengev1.StatusRequest{NodesOnly: true})
	if err != nil {
		return err
	}
	return c.report(status, nodeGrid(status.GetNodes()))
}

func departureCommand(flags *connection.Flags, begin func(c *call, name string) (proto.Message, error)) *cobra.Command {
	var noWait bool
	cmd := &cobra.Command{
		Args: takes(1, 1),
		RunE: connected(flags, func(c *call, args []string) error {
			name := args[0]
			begun, err := begin(c, name)
			if err != nil {
				return err
			}
			if noWait {
				return c.report(begun, sentence("%s is leaving the cluster; `henge status` shows the progress", name))
			}
			if err := c.await(&hengev1.StatusRequest{NodesOnly: true}, departureOf(name)); err != nil {
				return err
			}
			return c.report(begun, sentence("%s has left the cluster; stop it if it is running, and delete its directory", name))
		}),
	}
	cmd.Flags().BoolVar(&noWait, "no-wait", false, "return at once, while the replicas move")
	return cmd
}

// departureOf allows for a router that has yet to hear of it, and for a new node that takes the name.
func departureOf(name string) func(*hengev1.StatusResponse) string {
	seen := false
	return func(status *hengev1.StatusResponse) (left string) {
		for _, node := range status.GetNodes() {
			if node.GetName() != name {
				continue
			}
			departing := node.GetState() == hengev1.NodeState_NODE_STATE_LEAVING || node.GetState() == hengev1.NodeState_NODE_STATE_LOST
			if seen = seen || departing; departing || !seen {
				left = fmt.Sprintf("%s: replicas left to move: %d", name, node.GetReplicas())
			}
		}
		return left
	}
}
