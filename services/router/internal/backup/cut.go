package backup

import (
	"cmp"
	"context"
	"io"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/keys"
)

const cutIDBytes = 16

// begin makes one attempt at a cut, and leaves the pause before the next to its caller.
func (s *Service) begin(ctx context.Context, asked *clusterv1.BeginBackup) (_ *clusterv1.Cut, err error) {
	ctx, span := s.Env.StartSpan(ctx, "router.begin_backup")
	defer func() { span.End(err) }()
	snapshot, cut := s.Latest(ctx), &clusterv1.Cut{Id: make([]byte, cutIDBytes)}
	if cut.Contents, err = contentsOf(snapshot, asked); err != nil {
		return nil, err
	}
	if _, err := io.ReadFull(s.Env.Random, cut.Id); err != nil {
		return nil, err
	}

	if _, err = s.hold(ctx, cut, clusterv1.Stage_STAGE_DRAIN); err == nil {
		cut.Pieces, err = s.hold(ctx, cut, clusterv1.Stage_STAGE_CHECKPOINT)
	}
	cut.Time = s.Env.Now().UnixMicro()
	if err = cmp.Or(err, s.resume(ctx, cut)); err == nil && changedSince(cut.Contents, s.Latest(ctx)) {
		err = catalog.ErrStale
	}
	if err != nil {
		s.keep(ctx, &clusterv1.KeepCut{Cut: cut.Id, Release: true})
		if fault.Is(err, fault.Conflict) {
			err = fault.New(fault.Unavailable, "%v; retry", err)
		}
		return nil, err
	}
	return cut, nil
}

// resume is tried even when the request is out of time, since writes are waiting.
func (s *Service) resume(ctx context.Context, cut *clusterv1.Cut) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), nodePatience)
	defer cancel()
	_, err := s.hold(ctx, cut, clusterv1.Stage_STAGE_RESUME)
	return err
}

// hold takes through a stage every range of the keyspaces that have an ordered table in the cut.
func (s *Service) hold(ctx context.Context, cut *clusterv1.Cut, stage clusterv1.Stage) (pieces []*clusterv1.Piece, _ error) {
	lead := &clusterv1.Lead{Kind: &clusterv1.Lead_Hold{Hold: &clusterv1.Hold{Cut: cut.Id, Stage: stage, Revision: cut.Contents.Cluster.Revision}}}
	var mu sync.Mutex
	var asking errgroup.Group
	for _, keyspace := range cut.Contents.Keyspaces {
		if !slices.ContainsFunc(cut.Contents.Tables, func(table *clusterv1.Table) bool {
			return table.KeyspaceId == keyspace.Id && table.Definition.Mode == hengev1.Mode_MODE_ORDERED
		}) {
			continue
		}
		asking.Go(func() error {
			responses, err := s.Leaders.CallAll(ctx, keyspace.Id, lead)
			mu.Lock()
			defer mu.Unlock()
			for _, response := range responses {
				pieces = append(pieces, response.GetPiece())
			}
			return err
		})
	}
	err := asking.Wait()
	return pieces, err
}

func changedSince(contents *clusterv1.Catalog, now *catalog.Snapshot) bool {
	return slices.ContainsFunc(contents.Tables, func(then *clusterv1.Table) bool {
		table := now.Table(then.Id)
		return table == nil || table.Version != then.Version
	})
}

// contentsOf returns the part of the catalog that a backup is of. A table that is being restored is not yet one.
func contentsOf(snapshot *catalog.Snapshot, asked *clusterv1.BeginBackup) (*clusterv1.Catalog, error) {
	contents := &clusterv1.Catalog{Cluster: &clusterv1.Cluster{Id: snapshot.Cluster.Id, Format: snapshot.Cluster.Format, Revision: snapshot.Revision()}}
	if asked.Keyspace == "" {
		contents.Keyspaces, contents.Access = snapshot.UserKeyspaces(), snapshot.Access
	} else if keyspace, err := snapshot.FindKeyspace(asked.Keyspace); err != nil {
		return nil, err
	} else if keyspace == snapshot.SystemKeyspace() {
		return nil, fault.New(fault.InvalidRequest, "keyspace %s is Henge's own, and is not backed up", keyspace.Name)
	} else {
		contents.Keyspaces = []*clusterv1.Keyspace{keyspace}
	}
	named := map[uint64]bool{}
	for _, name := range asked.Tables {
		table, err := snapshot.FindTable(asked.Keyspace, name)
		if err == nil {
			err = table.CheckRestored()
		}
		if err != nil {
			return nil, err
		}
		named[table.Id] = true
	}

	addBudget := func(id uint64) {
		if budget := snapshot.Budget(id); budget != nil {
			contents.Budgets = append(contents.Budgets, budget)
		}
	}
	wanted := map[uint64]bool{}
	for _, keyspace := range contents.Keyspaces {
		wanted[keyspace.Id] = true
		addBudget(keys.QuotaID(keyspace.Id))
	}
	for _, table := range snapshot.Tables {
		if wanted[table.KeyspaceId] && !table.Definition.Restoring && (len(named) == 0 || named[table.Id]) {
			contents.Tables = append(contents.Tables, table)
			addBudget(table.Id)
			for _, ix := range table.Indexes {
				addBudget(ix.Id)
			}
		}
	}
	return contents, nil
}
