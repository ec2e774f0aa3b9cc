// Package backup serves the steps of backups and restores. It keeps nothing between them, so each may go to any router.
package backup

import (
	"context"
	"sync"
	"time"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/link"
	"github.com/hengedb/henge/services/router/internal/admin"
	"github.com/hengedb/henge/services/router/internal/dispatch"
)

const nodePatience = 2 * time.Second

var errChanged = fault.New(fault.CursorExpired, "the table was altered, truncated or dropped meanwhile; begin again")

// Service is safe for concurrent use.
type Service struct {
	*admin.Admin
	Dispatcher *dispatch.Dispatcher
}

// Step serves one.
func (s *Service) Step(ctx context.Context, step *clusterv1.BackupStepRequest) (_ *clusterv1.BackupStepResponse, err error) {
	var response clusterv1.BackupStepResponse
	switch kind := step.Kind.(type) {
	case *clusterv1.BackupStepRequest_Begin:
		response.Cut, err = s.begin(ctx, kind.Begin)
	case *clusterv1.BackupStepRequest_Read:
		response.Page, err = s.read(ctx, kind.Read)
	case *clusterv1.BackupStepRequest_Keep:
		s.keep(ctx, kind.Keep)
	case *clusterv1.BackupStepRequest_Keyspace:
		err = s.RestoreKeyspace(ctx, kind.Keyspace, step.Check)
	case *clusterv1.BackupStepRequest_Table:
		response.Target, err = s.RestoreTable(ctx, kind.Table, step.Check)
	case *clusterv1.BackupStepRequest_Rows:
		err = s.load(ctx, kind.Rows)
	case *clusterv1.BackupStepRequest_Finish:
		err = s.FinishRestore(ctx, kind.Finish)
	default:
		err = fault.New(fault.InvalidRequest, "that step of a backup is unknown; use the cluster's own version of henge")
	}
	return &response, err
}

func (s *Service) read(ctx context.Context, asked *clusterv1.ReadCut) (*clusterv1.Page, error) {
	read := asked.Read
	if table, _, _ := keys.Locate(read.GetSpan().GetStart()); table == 0 || table != read.Target.GetTableId() || read.Limit == 0 {
		return nil, fault.New(fault.InvalidRequest, "a backup's read needs a table, a span of it and a limit")
	}
	if keys.KindOf(read.Span.Start) == keys.OrderedRows {
		response, err := s.callNode(ctx, asked.Piece.GetNode(), link.Bulk, &clusterv1.BackupStepRequest{Kind: &clusterv1.BackupStepRequest_Read{Read: asked}})
		return response.GetPage(), err
	}
	if table := s.Cache.Current().Table(read.Target.TableId); table == nil || table.Version != read.Target.TableVersion {
		return nil, errChanged
	}
	// Only all replicas are sure to have a write that was made at ONE.
	at := func(level hengev1.Consistency) (*clusterv1.Page, error) {
		return s.Dispatcher.Read(ctx, &clusterv1.Read{Target: read.Target, Span: read.Span, Limit: read.Limit, StaticsAlone: read.StaticsAlone, RowSeen: read.RowSeen, Consistency: level})
	}
	page, err := at(hengev1.Consistency_CONSISTENCY_ALL)
	if fault.Is(err, fault.NotEnoughReplicas) {
		return at(hengev1.Consistency_CONSISTENCY_QUORUM)
	}
	return page, err
}

// keep tells every node. One that misses it hears the next, or lets the cut lapse.
func (s *Service) keep(ctx context.Context, keep *clusterv1.KeepCut) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), nodePatience)
	defer cancel()
	var telling sync.WaitGroup
	for _, node := range s.Cache.Current().Nodes {
		telling.Go(func() {
			_, _ = s.callNode(ctx, node.Id, link.Quick, &clusterv1.BackupStepRequest{Kind: &clusterv1.BackupStepRequest_Keep{Keep: keep}})
		})
	}
	telling.Wait()
}

func (s *Service) callNode(ctx context.Context, node uint64, lane link.Lane, step *clusterv1.BackupStepRequest) (*clusterv1.Response, error) {
	snapshot := s.Cache.Current()
	if snapshot.Node(node) == nil {
		return nil, fault.New(fault.CursorExpired, "a storage node that had a part of the backup has left the cluster; begin again")
	}
	return link.Call(ctx, s.Nodes.Get(snapshot.Endpoint(node), lane), &clusterv1.Request{Kind: &clusterv1.Request_Backup{Backup: step}})
}
