package cluster

import (
	"fmt"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/services/metering"
)

// meteringHost is a metering service's machine. Its service is nil from when it is killed until it is started again.
type meteringHost struct {
	host    *host
	running *metering.Service
}

// MeteringName is the name of the metering service that was added after i others, like "metering-2".
func MeteringName(i int) string { return fmt.Sprintf("metering-%d", i+1) }

// AddMetering starts another metering service.
func (c *Cluster) AddMetering() {
	m := &meteringHost{}
	c.meterings = append(c.meterings, m)
	require.NoError(c.t, c.StartMetering(len(c.meterings)-1))
	c.t.Cleanup(func() {
		if m.running != nil {
			require.NoError(c.t, m.running.Stop(c.context()))
		}
	})
}

// KillMetering ends a metering service's process, with whatever it was doing.
func (c *Cluster) KillMetering(i int) {
	m := c.meterings[i]
	c.bury(m.host, m.running.Stop)
	m.running = nil
}

// StartMetering starts a metering service in place of one that was killed.
func (c *Cluster) StartMetering(i int) (err error) {
	m, name := c.meterings[i], MeteringName(i)
	m.host = c.Network.join(name)
	m.running, err = metering.Start(c.context(), metering.Config{Env: c.env(name), Network: m.host, Etcd: c.etcdClient, Listen: c.listen(name), Datacenter: c.Datacenter(i)})
	return err
}
