package ordered

import (
	"context"
	"sync"
	"time"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/services/storage/internal/engine"
)

var (
	errTooManyCuts = fault.New(fault.LimitExceeded, "at most %d backups run at once; one that was cut short counts for another minute", limits.Backups)
	errCutGone     = fault.New(fault.CursorExpired, "a storage node no longer has the moment that was being backed up, since it restarted or heard nothing for a minute; begin again")
)

// cuts holds the ranges that this node led when some backups began. A view outlives its replica and its tables.
type cuts struct {
	mu   sync.Mutex
	byID map[string]*cut
}

type cut struct {
	pieces map[pieceID]*piece
	lapse  *time.Timer
}

type pieceID struct {
	keyspace uint64
	first    int64
}

type piece struct {
	tables *catalog.Snapshot
	time   int64

	mu sync.Mutex
	// view is nil once it is closed.
	view *engine.View
}

// keepPiece takes a view of the database, unless an earlier copy of the request has.
func (s *Service) keepPiece(id string, p *clusterv1.Piece, now int64) error {
	s.cuts.mu.Lock()
	defer s.cuts.mu.Unlock()
	c, at := s.cuts.byID[id], pieceID{p.Keyspace, p.FirstToken}
	if c == nil && len(s.cuts.byID) >= limits.Backups {
		return errTooManyCuts
	} else if c == nil {
		c = &cut{pieces: map[pieceID]*piece{}, lapse: time.AfterFunc(limits.BackupIdle, func() { s.cuts.release(id) })}
		s.cuts.byID[id] = c
	}
	if c.pieces[at] != nil {
		return nil
	}
	view, err := s.Engine.View()
	if err == nil {
		c.pieces[at] = &piece{tables: s.Catalog.Current(), time: now, view: view}
	}
	return err
}

// KeepCut renews or ends a cut, if the node has any of it.
func (s *Service) KeepCut(keep *clusterv1.KeepCut) {
	if keep.Release {
		s.cuts.release(string(keep.Cut))
	} else {
		s.cuts.use(keep.Cut, pieceID{})
	}
}

// ReadCut returns a page of a table as it was in a cut.
func (s *Service) ReadCut(ctx context.Context, asked *clusterv1.ReadCut) (*clusterv1.Page, error) {
	p := s.cuts.use(asked.Cut, pieceID{asked.Piece.GetKeyspace(), asked.Piece.GetFirstToken()})
	if p == nil {
		return nil, errCutGone
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	table := p.tables.Table(asked.Read.Target.TableId)
	if p.view == nil || table == nil || table.Version != asked.Read.Target.TableVersion {
		return nil, errCutGone
	}
	page, _, err := pageOf(ctx, p.view, table, asked.Read, p.time)
	return page, err
}

// Close ends every cut, since the engine waits for its views. No leader may be left.
func (s *Service) Close() {
	s.cuts.mu.Lock()
	left := s.cuts.byID
	s.cuts.byID = map[string]*cut{}
	s.cuts.mu.Unlock()
	for _, c := range left {
		c.close()
	}
}

// use renews a cut, and returns a piece of it or nil.
func (c *cuts) use(id []byte, at pieceID) *piece {
	c.mu.Lock()
	defer c.mu.Unlock()
	kept := c.byID[string(id)]
	if kept == nil {
		return nil
	}
	kept.lapse.Reset(limits.BackupIdle)
	return kept.pieces[at]
}

func (c *cuts) release(id string) {
	c.mu.Lock()
	kept := c.byID[id]
	delete(c.byID, id)
	c.mu.Unlock()
	if kept != nil {
		kept.close()
	}
}

func (c *cut) close() {
	c.lapse.Stop()
	for _, p := range c.pieces {
		p.mu.Lock()
		p.view.Close()
		p.view = nil
		p.mu.Unlock()
	}
}
