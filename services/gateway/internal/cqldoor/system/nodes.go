package system

import (
	"context"
	"strconv"

	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/peers"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/statement"
)

const nodeColumns = "data_center text; host_id uuid; rack text; release_version text; schema_version uuid; tokens set<text>"

// nodeTables show the gateways as Cassandra's nodes.
func (t *Tables) nodeTables() []*statement.Virtual {
	return []*statement.Virtual{
		Define(nodeKeyspace, "local", 1, `key text; bootstrapped text; broadcast_address inet; broadcast_port int; cluster_name text;
			cql_version text; gossip_generation int; listen_address inet; listen_port int; native_protocol_version text; partitioner text;
			rpc_address inet; rpc_port int; truncated_at map<uuid, blob>;`+nodeColumns, t.local),
		Define(nodeKeyspace, "peers", 1, "peer inet; preferred_ip inet; rpc_address inet;"+nodeColumns, t.others(false)),
		Define(nodeKeyspace, "peers_v2", 2, `peer inet; peer_port int; native_address inet; native_port int; preferred_ip inet;
			preferred_port int;`+nodeColumns, t.others(true)),
	}
}

// Gateways returns this one, and then the others.
func (t *Tables) Gateways(call *statement.Call) []peers.Peer {
	return append([]peers.Peer{t.peers.Local(call.Local)}, t.peers.Others()...)
}

func (t *Tables) local(ctx context.Context, call *statement.Call, _ schema.Row) ([]schema.Row, error) {
	version, err := t.latestVersion(ctx, call.Core)
	if err != nil {
		return nil, err
	}
	self := t.peers.Local(call.Local)
	address, port := value.NewInet(self.Address.Addr()), integer(int(self.Address.Port()))
	return []schema.Row{append(nodeRow(self, version), cells{
		"key": text("local"), "bootstrapped": text("COMPLETED"), "cluster_name": text(ClusterName), "cql_version": text(cqlVersion),
		"native_protocol_version": text("5"), "partitioner": text("org.apache.cassandra.dht." + Partitioner),
		"broadcast_address": address, "listen_address": address, "rpc_address": address,
		"broadcast_port": port, "listen_port": port, "rpc_port": port,
	}.row()...)}, nil
}

// others gives each this gateway's schema version, since a change is in force on all of them when it returns.
func (t *Tables) others(withPorts bool) source {
	return func(ctx context.Context, call *statement.Call, _ schema.Row) (rows []schema.Row, err error) {
		others := t.peers.Others()
		if len(others) == 0 {
			return nil, nil
		}
		version, err := t.latestVersion(ctx, call.Core)
		if err != nil {
			return nil, err
		}
		ownPort := t.peers.Local(call.Local).Address.Port()
		for _, peer := range others {
			address, port := value.NewInet(peer.Address.Addr()), integer(int(peer.Address.Port()))
			if withPorts {
				rows = append(rows, append(nodeRow(peer, version), cells{"peer": address, "peer_port": port, "native_address": address, "native_port": port}.row()...))
			} else if peer.Address.Port() == ownPort { // A driver that reads no ports takes them all to be alike.
				rows = append(rows, append(nodeRow(peer, version), cells{"peer": address, "rpc_address": address}.row()...))
			}
		}
		return rows, nil
	}
}

func nodeRow(peer peers.Peer, version value.Value) schema.Row {
	var tokens []string
	for _, token := range Tokens(peer.HostID) {
		tokens = append(tokens, strconv.FormatInt(token, 10))
	}
	return cells{
		"data_center": text(peer.Datacenter), "rack": text(peer.Rack), "host_id": idOf(peer.HostID),
		"release_version": text(releaseVersion), "schema_version": version, "tokens": texts(value.Set, tokens...),
	}.row()
}
