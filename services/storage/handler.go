package storage

import (
	"context"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/link"
	"github.com/hengedb/henge/services/storage/internal/consensus"
)

var errNoGroup = fault.New(fault.Unavailable, "the range is not running on this node; retry")

// handler is the node as routers and peers call it.
type handler struct{ *Node }

func (h handler) Start(ctx context.Context, request *clusterv1.Request, done link.Done) {
	if raft := request.GetRaft(); raft != nil {
		h.groups.Receive(raft)
		done(nil, nil)
		return
	}
	var group *consensus.Group
	if key, epoch := addressOf(request); key != nil {
		// The descriptor in the Raft state is the authority, whatever any catalog says.
		if group = h.groups.Group(key); group != nil && group.Range().Epoch != epoch {
			done(&clusterv1.Response{Redirect: &clusterv1.Redirect{Range: group.Range()}}, catalog.ErrStale)
			return
		}
	}

	switch {
	case len(request.GetWrite().GetEntries()) > 0:
		h.tunable.Write(ctx, request.GetWrite(), done)
	case len(request.GetApply().GetEntries()) > 0:
		h.tunable.Apply(ctx, request.GetApply(), done)
	case request.GetLead() != nil && group != nil:
		h.ordered.Lead(ctx, group, request.GetLead(), done)
	default:
		h.workers.Go(func() { done(h.answer(ctx, group, request)) })
	}
}

// addressOf returns a key of the range that a request is for, and the epoch that its sender knows.
func addressOf(request *clusterv1.Request) (key []byte, epoch uint64) {
	switch kind := request.Kind.(type) {
	case *clusterv1.Request_Write:
		return firstKey(kind.Write.Entries), kind.Write.Target.GetEpoch()
	case *clusterv1.Request_Apply:
		return firstKey(kind.Apply.Entries), kind.Apply.Target.GetEpoch()
	case *clusterv1.Request_Read:
		return kind.Read.Span.GetStart(), kind.Read.Target.GetEpoch()
	case *clusterv1.Request_Fetch:
		return kind.Fetch.Span.GetStart(), kind.Fetch.Target.GetEpoch()
	case *clusterv1.Request_Lead:
		return kind.Lead.Key, kind.Lead.Epoch
	default:
		return nil, 0
	}
}

func firstKey(entries []*clusterv1.Entry) []byte {
	if len(entries) == 0 {
		return nil
	}
	return entries[0].Key
}

// answer serves the requests that block.
func (h handler) answer(ctx context.Context, group *consensus.Group, request *clusterv1.Request) (*clusterv1.Response, error) {
	var response clusterv1.Response
	var err error
	switch kind := request.Kind.(type) {
	case *clusterv1.Request_Read:
		if keys.KindOf(kind.Read.Span.GetStart()) == keys.TunableRows {
			response.Page, err = h.tunable.Read(ctx, kind.Read)
		} else if err = errNoGroup; group != nil {
			response.Page, err = h.ordered.ReadStale(ctx, group, kind.Read)
		}
	case *clusterv1.Request_Lead:
		err = errNoGroup
	case *clusterv1.Request_Snapshot:
		err = h.groups.ReceiveSnapshot(kind.Snapshot)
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
