package ddl

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/services/gateway/internal/access"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/properties"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/refusal"
)

const factorName = "replication_factor"

// byDatacenter counts nodes or replicas.
type byDatacenter = map[string]uint32

func total(counts byDatacenter) (sum uint32) {
	for _, count := range counts {
		sum += count
	}
	return sum
}

// replication returns the replicas that a strategy's options ask for, or as many of them as there are nodes for.
func (p *planner) replication(ctx context.Context, options map[string]string, old *clusterv1.Keyspace) (replicas byDatacenter, simple bool, _ error) {
	class := strings.TrimPrefix(options["class"], properties.StrategyPackage)
	switch delete(options, "class"); class {
	case properties.Simple, properties.ByDatacenter:
	case "LocalStrategy":
		return nil, false, refusal.Invalid("Unable to use given strategy class: LocalStrategy is reserved for internal use.")
	default:
		return nil, false, misconfigured("The class of replication is %s or %s, not %.200q", properties.Simple, properties.ByDatacenter, class)
	}
	asked := byDatacenter{}
	for name, text := range options {
		factor, err := strconv.ParseUint(text, 10, 16)
		if err != nil {
			return nil, false, misconfigured("A replication factor is a number of full replicas, unlike %.80q", text)
		}
		asked[name] = uint32(factor)
	}
	nodes, err := p.nodes(ctx, old.Replication)
	if err != nil {
		return nil, false, err
	}
	if simple = class == properties.Simple; simple {
		replicas, err = p.spread(asked, nodes, old.Replication)
	} else {
		replicas, err = p.place(asked, nodes, old)
	}
	if maps.DeleteFunc(replicas, func(_ string, factor uint32) bool { return factor == 0 }); err == nil && len(replicas) == 0 {
		err = misconfigured("A keyspace needs a replica in at least one datacenter")
	}
	return replicas, simple, err
}

// nodes counts those that take replicas. A keyspace may keep the replicas that it has, however few nodes are left.
func (p *planner) nodes(ctx context.Context, kept byDatacenter) (byDatacenter, error) {
	// Whoever may set a keyspace's replication may know how many nodes there are for it.
	response, err := p.call.Core.Describe(access.Own(ctx), &clusterv1.Request{Kind: &clusterv1.Request_Status{Status: &hengev1.StatusRequest{NodesOnly: true}}})
	if err != nil {
		return nil, err
	}
	nodes := byDatacenter{}
	for _, node := range response.GetStatus().GetNodes() {
		if node.State == hengev1.NodeState_NODE_STATE_UNSPECIFIED {
			nodes[node.Datacenter]++
		}
	}
	for datacenter, factor := range kept {
		nodes[datacenter] = max(nodes[datacenter], factor)
	}
	if len(nodes) == 0 {
		return nil, fault.New(fault.NotEnoughNodes, "the cluster has no storage node yet; start some with `henge storage`")
	}
	return nodes, nil
}

// spread deals the replicas of SimpleStrategy, which knows no datacenters, to each in turn.
func (p *planner) spread(asked, nodes, old byDatacenter) (byDatacenter, error) {
	factor, given := asked[factorName]
	if delete(asked, factorName); len(asked) > 0 {
		return nil, misconfigured("%s takes only a %s", properties.Simple, factorName)
	}
	if !given {
		factor = cmp.Or(total(old), 1)
	}
	if factor == total(old) {
		return maps.Clone(old), nil
	}
	factor = p.atMost(factor, total(nodes), "the cluster")
	replicas, datacenters := byDatacenter{}, slices.Sorted(maps.Keys(nodes))
	for i := 0; factor > 0; i++ {
		if datacenter := datacenters[i%len(datacenters)]; replicas[datacenter] < nodes[datacenter] {
			replicas[datacenter]++
			factor--
		}
	}
	return replicas, nil
}

// place reads NetworkTopologyStrategy. As in Cassandra, its replication_factor is only for the datacenters that have no
// factor, from this statement or an earlier one.
func (p *planner) place(asked, nodes byDatacenter, old *clusterv1.Keyspace) (byDatacenter, error) {
	factor, given := asked[factorName]
	wasSimple := old.Options[properties.SimpleOption] != ""
	if delete(asked, factorName); !given && len(asked) == 0 {
		if factor, given = 1, true; wasSimple {
			factor = total(old.Replication)
		}
	}
	for _, datacenter := range slices.Sorted(maps.Keys(nodes)) {
		if _, named := asked[datacenter]; !given || named {
			continue
		}
		if asked[datacenter] = factor; !wasSimple && cmp.Or(old.Replication[datacenter], factor) != factor {
			asked[datacenter] = old.Replication[datacenter]
			p.warn("Datacenter %s keeps its replication factor of %d. Name the datacenter to change that.", datacenter, asked[datacenter])
		}
	}
	for _, datacenter := range slices.Sorted(maps.Keys(asked)) {
		if asked[datacenter] > 0 && nodes[datacenter] == 0 {
			return nil, misconfigured("No node is in datacenter %.80q; the cluster has %s", datacenter, strings.Join(slices.Sorted(maps.Keys(nodes)), ", "))
		}
		asked[datacenter] = p.atMost(asked[datacenter], nodes[datacenter], "datacenter "+datacenter)
	}
	return asked, nil
}

// atMost lets a schema for a large cluster load on a small one, as it does in Cassandra.
func (p *planner) atMost(factor, nodes uint32, where string) uint32 {
	if factor > nodes {
		p.warn("Your replication factor %d for keyspace %s is higher than the number of nodes in %s, so it is %d. Alter the keyspace once there are more.",
			factor, p.name.Keyspace, where, nodes)
	}
	return min(factor, nodes)
}
