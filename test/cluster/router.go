package cluster

import (
	"fmt"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/services/router"
)

// RouterName is the name of Routers[i], like "router-2".
func RouterName(i int) string { return fmt.Sprintf("router-%d", i+1) }

// AddRouter starts another router.
func (c *Cluster) AddRouter() {
	i := len(c.Routers)
	c.Routers, c.routerHosts = append(c.Routers, nil), append(c.routerHosts, nil)
	require.NoError(c.t, c.StartRouter(i))
	c.t.Cleanup(func() {
		if c.Routers[i] != nil {
			require.NoError(c.t, c.Routers[i].Stop(c.context()))
		}
	})
}

// KillRouter ends a router's process, with whatever it was doing.
func (c *Cluster) KillRouter(i int) {
	c.bury(c.routerHosts[i], c.Routers[i].Stop)
	c.Routers[i] = nil
}

// StartRouter starts a router in place of one that was killed.
func (c *Cluster) StartRouter(i int) (err error) {
	name := RouterName(i)
	c.routerHosts[i] = c.Network.join(name)
	config := router.Config{Env: c.env(name), Network: c.routerHosts[i], Etcd: c.etcdClient, Listen: c.listen(name), Datacenter: c.Datacenter(i)}
	if c.options.Router != nil {
		c.options.Router(&config)
	}
	c.Routers[i], err = router.Start(c.context(), config)
	return err
}
