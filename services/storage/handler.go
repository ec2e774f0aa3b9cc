package storage

import (
	"context"
	"slices"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/link"
)

// handler is the node as routers and peers call it.
type handler struct{ *Node }

func (h handler) Start(ctx context.Context, request *clusterv1.Request, done link.Done) {
	switch {
	case len(request.GetWrite().GetEntries()) > 0:
		h.tunable.Write(ctx, request.GetWrite(), done)
	case len(request.GetApply().GetEntries()) > 0:
		h.tunable.Apply(ctx, request.GetApply(), done)
	default:
		h.workers.Go(func() { done(h.answer(ctx, request)) })
	}
}

// answer serves the requests that block.
func (h handler) answer(ctx context.Context, request *clusterv1.Request) (*clusterv1.Response, error) {
	var response clusterv1.Response
	var err error
	switch kind := request.Kind.(type) {
	case *clusterv1.Request_Read:
		response.Page, err = h.tunable.Read(ctx, kind.Read)
	case *clusterv1.Request_Fetch:
		response.Fetched, err = h.tunable.Fetch(ctx, kind.Fetch)
	case *clusterv1.Request_Report:
		response.Report, err = h.report(kind.Report)
	default:
		err = fault.New(fault.Internal, "a storage node does not serve %T", kind)
	}
	if err != nil {
		return nil, err
	}
	return &response, nil
}

func (h handler) report(request *clusterv1.Report) (*clusterv1.NodeReport, error) {
	if request.Catalog != nil {
		if err := h.ring.Catalog.Offer(request.Catalog); err != nil {
			return nil, err
		}
	}
	snapshot := h.ring.Catalog.Current()
	hints, hintBytes := h.hints.Waiting()
	status := &hengev1.NodeStatus{DiskBytes: h.engine.DiskBytes(), Hints: uint64(hints), HintBytes: uint64(hintBytes)}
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
