package commands

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/hengedb/henge/cmd/henge/internal/connection"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/masterkey"
)

func keyCommand(flags *connection.Flags) *cobra.Command {
	return group("key", "Show, rotate and retire the master keys that encrypt the storage nodes' files",
		&cobra.Command{Use: "status", Short: "Show the master keys, and which one each storage node uses", Args: takes(0, 0), RunE: connected(flags, withKeyFile(showKeys))},
		&cobra.Command{Use: "rotate", Short: "Add a new master key, which running nodes move to", Args: takes(0, 0), RunE: func(cmd *cobra.Command, args []string) error {
			return withKeyFile(rotateKey)(&call{Flags: flags, out: cmd.OutOrStdout()}, args)
		}},
		&cobra.Command{Use: "retire", Short: "Delete the old master keys, once every node uses the new one", Args: takes(0, 0), RunE: connected(flags, withKeyFile(retireKeys))},
	)
}

func withKeyFile(run func(c *call, path string) error) func(*call, []string) error {
	return func(c *call, _ []string) error {
		dir, err := c.Secrets()
		if err != nil {
			return err
		}
		if dir == "" {
			return errors.New("there is no secrets directory here, and so no master key; name it with --secrets, or run `henge init` to encrypt a cluster")
		}
		return run(c, dir.Path(masterkey.FileName))
	}
}

// rotateKey needs no cluster.
func rotateKey(c *call, path string) error {
	keys, err := masterkey.Rotate(path)
	if err != nil {
		return err
	}
	if c.JSON {
		return c.printJSON(map[string]any{"current": keys.Current().ID})
	}
	return c.printGrids([][]string{
		{fmt.Sprintf("the master key is now %s, and nodes that read %s move to it as they run", keys.Current(), path)},
		{"back that file up, and copy it to every other machine with a storage node; then run `henge key retire`"},
	})
}

func storageNodes(c *call) ([]*hengev1.NodeStatus, error) {
	status, err := c.client.Cluster().Status(c.ctx, &hengev1.StatusRequest{NodesOnly: true})
	return status.GetNodes(), err
}

func retireKeys(c *call, path string) error {
	nodes, err := storageNodes(c)
	if err != nil {
		return err
	}
	retired, err := masterkey.Retire(path, nodes)
	switch {
	case err != nil:
		return err
	case c.JSON:
		return c.printJSON(map[string]any{"retired": len(retired)})
	case len(retired) == 0:
		return c.printGrids(sentence("%s has no old key", path))
	default:
		return c.printGrids(sentence("retired %v; copy %s to the other machines again", retired, path))
	}
}

type keyStatus struct {
	ID      string    `json:"id"`
	Created time.Time `json:"created"`
	State   string    `json:"state"`
}

type nodeKeyStatus struct {
	Name      string `json:"name"`
	MasterKey string `json:"master_key"`
	State     string `json:"state"`
}

func showKeys(c *call, path string) error {
	keys, err := masterkey.Read(path)
	if err != nil {
		return err
	}
	nodes, err := storageNodes(c)
	if err != nil {
		return err
	}
	old := "can be retired"
	if len(nodes) == 0 || len(keys.NotYetAt(nodes)) > 0 {
		old = "may be needed"
	}
	listed, byNode := []keyStatus{}, []nodeKeyStatus{}
	keyGrid, nodeGrid := [][]string{{"MASTER KEY", "CREATED", "STATE"}}, [][]string{{"NODE", "MASTER KEY", "STATE"}}
	for i, key := range keys {
		k := keyStatus{key.ID, key.Created, old}
		if i == 0 {
			k.State = "current"
		}
		listed, keyGrid = append(listed, k), append(keyGrid, []string{k.ID, k.Created.Format(time.RFC3339), k.State})
	}
	for _, node := range nodes {
		n := nodeKeyStatus{node.GetName(), node.GetMasterKey(), keyState(node, keys)}
		byNode, nodeGrid = append(byNode, n), append(nodeGrid, []string{n.Name, n.MasterKey, n.State})
	}
	if c.JSON {
		return c.printJSON(map[string]any{"keys": listed, "nodes": byNode})
	}
	return c.printGrids(keyGrid, nodeGrid)
}

func keyState(node *hengev1.NodeStatus, keys masterkey.Keys) string {
	switch _, known := keys.Find(node.GetMasterKey()); {
	case !node.GetUp():
		return "down"
	case node.GetMasterKey() == "":
		return "not encrypted"
	case node.GetMasterKey() == keys.Current().ID:
		return "current"
	case known:
		return "behind"
	default:
		return "not in this file"
	}
}
