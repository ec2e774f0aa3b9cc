package cluster

import (
	"fmt"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/services/repair"
)

// repairer is a repair service's machine. Its service is nil from when it is killed until it is started again.
type repairer struct {
	configure func(*repair.Config)
	host      *host
	running   *repair.Service
}

// RepairerName is the name of the repair service that was added after i others, like "repair-2".
func RepairerName(i int) string { return fmt.Sprintf("repair-%d", i+1) }

// AddRepairer starts another repair service. If configure is not nil, it changes the settings at each start.
func (c *Cluster) AddRepairer(configure func(*repair.Config)) {
	r := &repairer{configure: configure}
	c.repairers = append(c.repairers, r)
	require.NoError(c.t, c.StartRepairer(len(c.repairers)-1))
	c.t.Cleanup(func() {
		if r.running != nil {
			require.NoError(c.t, r.running.Stop(c.context()))
		}
	})
}

// KillRepairer ends a repair service's process, with whatever it was doing.
func (c *Cluster) KillRepairer(i int) {
	r := c.repairers[i]
	c.bury(r.host, r.running.Stop)
	r.running = nil
}

// StartRepairer starts a repair service in place of one that was killed.
func (c *Cluster) StartRepairer(i int) (err error) {
	r, name := c.repairers[i], RepairerName(i)
	r.host = c.Network.join(name)
	config := repair.Config{Env: c.env(name), Network: r.host, Etcd: c.etcdClient, Listen: c.listen(name), Datacenter: c.Datacenter(i)}
	if r.configure != nil {
		r.configure(&config)
	}
	r.running, err = repair.Start(c.context(), config)
	return err
}

// Repairers returns how many repair services have been added.
func (c *Cluster) Repairers() int { return len(c.repairers) }
