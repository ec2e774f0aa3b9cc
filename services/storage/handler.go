package storage

import (
	"cmp"
	"context"
	"math"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/descriptor"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/link"
	"github.com/hengedb/henge/services/storage/internal/consensus"
)

var errNoGroup = fault.New(fault.Unavailable, "the range is not running on this node; retry")

// anyEpoch is that of a request that is good under every descriptor.
const anyEpoch uint64 = math.MaxUint64

// handler is the node as routers and peers call it.
type handler struct{ *member }

func (h handler) Start(ctx context.Context, request *clusterv1.Request, done link.Done) {
	switch kind := request.Kind.(type) {
	case *clusterv1.Request_Raft:
		h.groups.Receive(kind.Raft)
		done(nil, nil)
		return
	case *clusterv1.Request_Batch:
		h.batches.Keep(ctx, kind.Batch, func(err error) { done(nil, err) })
		return
	case *clusterv1.Request_ForgetBatch:
		h.batches.Forget(ctx, string(kind.ForgetBatch), func(err error) { done(nil, err) })
		return
	}
	key, epoch := addressOf(request)
	if key == nil {
		h.workers.Go(func() { done(h.answerForNode(ctx, request)) })
		return
	}
	group, write := h.groups.Group(key), request.GetWrite()
	if group == nil && write.GetConsistency() != hengev1.Consistency_CONSISTENCY_ANY {
		done(h.elsewhere(key, epoch, request))
		return
	}
	if group != nil {
		// The descriptor in the Raft state is the authority, whatever any catalog says.
		if done = h.refusing(ctx, group, request, done); epoch < group.Range().Epoch {
			done(nil, catalog.ErrStale)
			return
		}
	}

	switch {
	case write != nil:
		h.tunable.Write(ctx, group, write, done)
	case request.GetApply() != nil:
		h.tunable.Apply(ctx, group, request.GetApply(), done)
	case request.GetLead() != nil:
		h.ordered.Lead(ctx, group, request.GetLead(), done)
	default:
		h.workers.Go(func() { done(h.answerForRange(ctx, group, request)) })
	}
}

// refusing adds the group's descriptor to every refusal as stale, and follows up any as corrupt.
func (h handler) refusing(ctx context.Context, group *consensus.Group, request *clusterv1.Request, done link.Done) link.Done {
	return func(response *clusterv1.Response, err error) {
		switch {
		case response.GetRedirect() == nil && fault.Is(err, fault.StaleCatalog):
			response = &clusterv1.Response{Redirect: &clusterv1.Redirect{Range: group.Range()}}
		case fault.Is(err, fault.Corrupt):
			h.workers.Go(func() {
				h.audit(ctx, request)
				done(response, err)
			})
			return
		}
		done(response, err)
	}
}

// audit has the engine check the rows that a request read.
func (h handler) audit(ctx context.Context, request *clusterv1.Request) {
	if read := cmp.Or(request.GetRead(), request.GetLead().GetRead()); read != nil {
		h.engine.Audit(ctx, read.Span)
	}
	if survey := request.GetUpkeep().GetSurvey(); survey != nil {
		h.engine.Audit(ctx, survey.Span)
	}
	for _, step := range request.GetLead().GetEvaluate().GetTransaction().GetSteps() {
		h.engine.Audit(ctx, step.Span)
	}
}

// elsewhere refuses a request for a range that has no group here: it has left, or is yet to come.
func (h handler) elsewhere(key []byte, epoch uint64, request *clusterv1.Request) (*clusterv1.Response, error) {
	isHint := request.GetApply() != nil && epoch == anyEpoch
	// A coordinator learns of a move a moment before the joining node does. That is no missing replica, and the
	// router tries again.
	isEarly := request.GetFetch() != nil || request.GetApply() != nil && !isHint
	snapshot := h.ring.Catalog.Current()
	keyspace, known := snapshot.RangeOf(key)
	if isEarly || snapshot.KeyspaceDropped(keyspace) || known.GetEpoch() > epoch || isHint && descriptor.On(known, h.ring.Self) == nil {
		return &clusterv1.Response{Redirect: &clusterv1.Redirect{Range: known}}, catalog.ErrStale
	}
	return nil, errNoGroup
}

// addressOf returns a key of the range that a request is for, and the epoch that its sender knows.
func addressOf(request *clusterv1.Request) (key []byte, epoch uint64) {
	switch kind := request.Kind.(type) {
	case *clusterv1.Request_Write:
		return firstKey(kind.Write.Entries), kind.Write.Target.GetEpoch()
	case *clusterv1.Request_Apply:
		return firstKey(kind.Apply.Entries), cmp.Or(kind.Apply.Warrant.GetEpoch(), anyEpoch)
	case *clusterv1.Request_Read:
		return kind.Read.Span.GetStart(), kind.Read.Target.GetEpoch()
	case *clusterv1.Request_Fetch:
		return kind.Fetch.Span.GetStart(), kind.Fetch.Warrant.GetEpoch()
	case *clusterv1.Request_Lead:
		return kind.Lead.Key, kind.Lead.Epoch
	case *clusterv1.Request_Inspect:
		return kind.Inspect.Key, anyEpoch
	case *clusterv1.Request_Divide:
		return kind.Divide.Key, anyEpoch
	case *clusterv1.Request_Fill:
		return kind.Fill.Key, kind.Fill.Epoch
	case *clusterv1.Request_Upkeep:
		return kind.Upkeep.Key, kind.Upkeep.Warrant.GetEpoch()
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

// answerForRange serves the requests to one replica that block.
func (h handler) answerForRange(ctx context.Context, group *consensus.Group, request *clusterv1.Request) (*clusterv1.Response, error) {
	var response clusterv1.Response
	var err error
	switch kind := request.Kind.(type) {
	case *clusterv1.Request_Read:
		if keys.KindOf(kind.Read.Span.Start) == keys.TunableRows {
			response.Page, err = h.tunable.Read(ctx, group, kind.Read)
		} else {
			response.Page, err = h.ordered.ReadStale(ctx, group, kind.Read)
		}
	case *clusterv1.Request_Fetch:
		response.Fetched, err = h.tunable.Fetch(ctx, group, kind.Fetch)
	case *clusterv1.Request_Inspect:
		response.Replica, err = h.inspect(group)
	case *clusterv1.Request_Divide:
		response.Division = h.sizes.Divide(group, kind.Divide.ByLoad)
	case *clusterv1.Request_Fill:
		response.Filled, err = h.upkeep.Fill(ctx, group, kind.Fill)
	case *clusterv1.Request_Upkeep:
		response.Upkept, err = h.upkeep.Serve(ctx, group, kind.Upkeep)
	}
	if err != nil {
		return nil, err
	}
	return &response, nil
}

func (h handler) answerForNode(ctx context.Context, request *clusterv1.Request) (*clusterv1.Response, error) {
	switch kind := request.Kind.(type) {
	case *clusterv1.Request_Snapshot:
		return nil, h.groups.ReceiveSnapshot(kind.Snapshot)
	case *clusterv1.Request_FindSettled:
		settled, err := h.ordered.FindSettled(h.groups.Groups(), kind.FindSettled.Table)
		return &clusterv1.Response{Settled: settled}, err
	case *clusterv1.Request_Backup:
		if keep := kind.Backup.GetKeep(); keep != nil {
			h.ordered.KeepCut(keep)
			return nil, nil
		}
		page, err := h.ordered.ReadCut(ctx, kind.Backup.GetRead())
		return &clusterv1.Response{Page: page}, err
	case *clusterv1.Request_Measure:
		sizes, err := h.sizes.Tables(kind.Measure)
		return &clusterv1.Response{Sizes: sizes}, err
	case *clusterv1.Request_Report:
		report, err := h.report(kind.Report)
		return &clusterv1.Response{Report: report}, err
	default:
		return nil, fault.New(fault.Internal, "a storage node does not serve %T", kind)
	}
}
