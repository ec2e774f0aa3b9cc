package lookups

import (
	"errors"
	"math"
	"slices"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/descriptor"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/services/storage/internal/engine"
)

// Drop deletes what is stored of the indexes that a catalog no longer has, and the entries of keyspaces that
// have left the node, which no repair would visit.
func (s *Store) Drop(snapshot *catalog.Snapshot) error {
	s.writing.Lock()
	defer s.writing.Unlock()
	indexes := indexesIn(snapshot)
	dropped := func(id uint64) bool {
		_, _, created := keys.SplitTableID(id)
		return created <= snapshot.Revision() && indexes[id] == nil
	}
	builds, err := s.engine.IDs(engine.BuildTag, 0, math.MaxUint64)
	if err != nil {
		return err
	}
	for _, id := range slices.DeleteFunc(builds, func(id uint64) bool { return !dropped(id) }) {
		s.built.Delete(id)
		s.engine.AwaitMerges()
	}
	if err := errors.Join(s.engine.Drop(engine.BuildTag, dropped), s.engine.Drop(engine.IndexTag, dropped)); err != nil {
		return err
	}

	occupied, err := s.engine.IDs(engine.IndexTag, 0, math.MaxUint64)
	for _, id := range occupied {
		if ix := indexes[id]; err == nil && ix != nil && !slices.ContainsFunc(snapshot.TokenMap(ix.Base.KeyspaceId), s.holds) {
			err = s.clearIfRowless(ix)
		}
	}
	return err
}

func (s *Store) holds(r *clusterv1.Range) bool { return descriptor.On(r, s.ring.Self) != nil }

func (s *Store) clearIfRowless(ix *schema.Index) error {
	entries, rowless := &clusterv1.Span{Start: indexPrefix(ix.Id), End: indexPrefix(ix.Id + 1)}, true
	err := s.engine.Decide(nil, func(view *engine.View, b *engine.Batch) error {
		err := view.Each(keys.Table(ix.Base.Id), keys.Table(ix.Base.Id+1), func(_, _ []byte) bool {
			rowless = false
			return false
		})
		if rowless {
			b.Clear(entries.Start, entries.End)
		}
		return err
	})
	if err == nil && rowless {
		s.engine.Reclaim(entries)
	}
	return err
}
