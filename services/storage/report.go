package storage

import (
	"errors"
	"slices"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/link"
)

func (h handler) report(request *clusterv1.Report) (*clusterv1.NodeReport, error) {
	if request.Catalog != nil {
		// A new keyspace's groups run by the time that its creation is answered.
		if err := errors.Join(h.ring.Catalog.Offer(request.Catalog), h.groups.Reconcile()); err != nil {
			return nil, err
		}
	}
	snapshot := h.ring.Catalog.Current()
	hints, hintBytes := h.hints.Waiting()
	status := &hengev1.NodeStatus{DiskBytes: h.engine.DiskBytes(), Hints: uint64(hints), HintBytes: uint64(hintBytes)}
	leaders, active := h.groups.Count()
	status.Leaders, status.ActiveReplicas = uint32(leaders), uint32(active)
	for _, id := range h.gossip.Alive() {
		if node := snapshot.Node(id); node != nil {
			status.SeesAlive = append(status.SeesAlive, node.Name)
		}
	}
	for id := range h.ring.Neighbours(snapshot) {
		if !h.ring.Link(snapshot, id, link.Quick).Up() {
			status.CannotReach = append(status.CannotReach, snapshot.Node(id).GetName())
		}
	}
	slices.Sort(status.SeesAlive)
	slices.Sort(status.CannotReach)

	report := &clusterv1.NodeReport{Status: status}
	if snapshot.Revision() > request.KnownRevision {
		report.Catalog = snapshot.Catalog
	}
	return report, nil
}
