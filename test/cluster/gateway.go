package cluster

import (
	"context"
	"errors"
	"fmt"
	"net/netip"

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
		c.relays, c.cqlRelays = append(c.relays, c.newRelay("127.0.0.1:0")), append(c.cqlRelays, c.newRelay(c.cqlListen(i)))
	}
	require.NoError(c.t, c.StartGateway(i))
	c.t.Cleanup(func() {
		if c.Gateways[i] != nil {
			require.NoError(c.t, abandon(c.Gateways[i])(c.context()))
		}
	})
}

// abandon returns a stop that drops the gateway's usage, as a kill does.
func abandon(g *gateway.Gateway) func(context.Context) error {
	return func(ctx context.Context) error {
		ended, end := context.WithCancel(ctx)
		end()
		return errors.Join(g.Drain(ctx), g.Stop(ended))
	}
}

func (c *Cluster) newRelay(listen string) *relay {
	r, err := startRelay(listen)
	require.NoError(c.t, err)
	c.t.Cleanup(r.stop)
	return r
}

// KillGateway ends a gateway's process, which breaks its clients' connections. It needs Options.Relays.
func (c *Cluster) KillGateway(i int) {
	c.relays[i].sever()
	c.cqlRelays[i].sever()
	c.bury(c.gatewayHosts[i], abandon(c.Gateways[i]))
	c.Gateways[i] = nil
}

// StartGateway starts a gateway in place of one that was killed.
func (c *Cluster) StartGateway(i int) (err error) {
	name, cql := GatewayName(i), gateway.CQL{Listen: c.cqlListen(i)}
	if c.options.Relays {
		cql.Advertise = netip.MustParseAddrPort(c.CQLAddress(i))
	}
	c.gatewayHosts[i] = c.Network.join(name)
	config := gateway.Config{
		Env: c.env(name), Network: c.gatewayHosts[i], Etcd: c.etcdClient, Listen: "127.0.0.1:0", RequestBytes: c.options.RequestBytes,
		Datacenter: c.Datacenter(i), DynamoDB: gateway.DynamoDB{Listen: "127.0.0.1:0"}, CQL: cql,
	}
	if k := c.keyring; k != nil {
		config.Security = gateway.Security{TLS: k.DoorTLS(), Founder: k.Founder, Seal: k.Key.Seal()}
	}
	if c.options.Gateway != nil {
		c.options.Gateway(&config)
	}
	c.Gateways[i], err = gateway.Start(c.context(), config)
	if err == nil && c.options.Relays {
		c.relays[i].forwardTo(c.Gateways[i].Address())
		c.cqlRelays[i].forwardTo(c.Gateways[i].CQLAddress())
	}
	return err
}

// cqlListen is where a gateway's CQL door, and any relay to it, listen.
func (c *Cluster) cqlListen(i int) string {
	if !c.options.CQLHosts {
		i = 0
	}
	return fmt.Sprintf("127.0.0.%d:0", i+1)
}

// CQLAddress returns where drivers reach a gateway.
func (c *Cluster) CQLAddress(i int) string {
	if c.options.Relays {
		return c.cqlRelays[i].socket.Addr().String()
	}
	return c.Gateways[i].CQLAddress()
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
