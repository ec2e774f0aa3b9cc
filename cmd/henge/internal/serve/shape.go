package serve

import (
	"cmp"
	"fmt"
	"slices"
)

const defaultNodes = 3

// shape is the storage nodes of `henge up`, from storage-1 on. It only grows, so a name keeps its
// directory, its ports and its datacenter.
type shape struct {
	Nodes []slot `json:"nodes"`
}

type slot struct {
	Datacenter string `json:"datacenter"`
	// Joined is set once the cluster has been ready with this node, which may have left it since.
	Joined bool `json:"joined"`
}

func datacenterName(number int) string { return fmt.Sprint("datacenter", number) }

func (s shape) nodeDatacenters() (names []string) {
	for _, node := range s.Nodes {
		names = append(names, node.Datacenter)
	}
	return names
}

func (s shape) datacenters() []string {
	return slices.Compact(slices.Sorted(slices.Values(s.nodeDatacenters())))
}

func (s shape) count(datacenter string) (nodes int) {
	for _, node := range s.Nodes {
		if node.Datacenter == datacenter {
			nodes++
		}
	}
	return nodes
}

// founded reports whether the cluster has been ready with a datacenter.
func (s shape) founded(datacenter string) bool {
	return slices.Contains(s.Nodes, slot{Datacenter: datacenter, Joined: true})
}

// grown returns the shape with that many nodes in each of that many datacenters. 0 is as many as it has.
func (s shape) grown(nodes, datacenters int) (shape, error) {
	hasNodes, hasDatacenters := s.count(datacenterName(1)), len(s.datacenters())
	nodes, datacenters = cmp.Or(nodes, hasNodes, defaultNodes), cmp.Or(datacenters, hasDatacenters, 1)
	switch {
	case nodes < hasNodes:
		return s, fmt.Errorf("has %d storage nodes in each datacenter, and running only %d would leave replicas out. Drop --nodes: "+
			"a node that `henge node decommission` has taken out is not started", hasNodes, nodes)
	case datacenters < hasDatacenters:
		return s, fmt.Errorf("has %d datacenters, and running only %d would leave replicas out; drop --datacenters, or choose another --dir", hasDatacenters, datacenters)
	case nodes*datacenters > maxNodes:
		return s, fmt.Errorf("would have %d storage nodes, and `henge up` runs at most %d", nodes*datacenters, maxNodes)
	}
	s.Nodes = slices.Clone(s.Nodes)
	for number := 1; number <= datacenters; number++ {
		for datacenter := datacenterName(number); s.count(datacenter) < nodes; {
			s.Nodes = append(s.Nodes, slot{Datacenter: datacenter})
		}
	}
	return s, nil
}

func (s shape) joined() shape {
	s.Nodes = slices.Clone(s.Nodes)
	for n := range s.Nodes {
		s.Nodes[n].Joined = true
	}
	return s
}
