package cluster

import (
	"fmt"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/services/gateway"
)

// GatewayName is the name of Gateways[i], like "gateway-2".
func GatewayName(i int) string { return fmt.Sprintf("gateway-%d", i+1) }

// AddGateway starts another gateway.
func (c *Cluster) AddGateway() {
	i := len(c.Gateways)
	c.Gateways, c.gatewayHosts = append(c.Gateways, nil), append(c.gatewayHosts, nil)
	if c.options.Relays {
		r, err := startRelay()
		require.NoError(c.t, err)
		c.relays = append(c.relays, r)
		c.t.Cleanup(r.stop)
	}
	require.NoError(c.t, c.StartGateway(i))
	c.t.Cleanup(func() {
		if c.Gateways[i] != nil {
			require.NoError(c.t, c.Gateways[i].Stop(c.context()))
		}
	})
}

// KillGateway ends a gateway's process, which breaks its clients' connections. It needs Options.Relays.
func (c *Cluster) KillGateway(i int) {
	c.relays[i].sever()
	c.bury(c.gatewayHosts[i], c.Gateways[i].Stop)
	c.Gateways[i] = nil
}

// StartGateway starts a gateway in place of one that was killed.
func (c *Cluster) StartGateway(i int) (err error) {
	name := GatewayName(i)
	c.gatewayHosts[i] = c.Network.join(name)
	c.Gateways[i], err = gateway.Start(c.context(), gateway.Config{
		Env: c.env(name), Network: c.gatewayHosts[i], Etcd: c.etcdClient, Listen: "127.0.0.1:0", RequestBytes: c.options.RequestBytes,
		Datacenter: c.Datacenter(i), DynamoDB: gateway.DynamoDB{Listen: "127.0.0.1:0"},
	})
	if err == nil && c.options.Relays {
		c.relays[i].forwardTo(c.Gateways[i].Address())
	}
	return err
}

// Addresses returns where clients reach the gateways.
func (c *Cluster) Addresses() (addresses []string) {
	for i := range c.Gateways {
		if c.options.Relays {
			addresses = append(addresses, c.relays[i].socket.Addr().String())
		} else {
			addresses = append(addresses, c.Gateways[i].Address())
		}
	}
	return addresses
}
