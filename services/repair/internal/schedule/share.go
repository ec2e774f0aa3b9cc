package schedule

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/link"
)

// share returns the turns of the ranges that are now the instance's, keeping those that it had.
func (s *Scheduler) share(had map[rangeID]*turn) map[rangeID]*turn {
	snapshot, turns := s.Ring.Catalog.Current(), make(map[rangeID]*turn, len(had))
	for _, keyspace := range snapshot.Keyspaces {
		for _, held := range snapshot.TokenMap(keyspace.Id) {
			if id := (rangeID{keyspace.Id, held.FirstToken}); s.owns(id) {
				turns[id] = cmp.Or(had[id], &turn{})
			}
		}
	}
	s.owned.Store(int64(len(turns)))
	return turns
}

// owns counts the instance itself even while etcd does not list it.
func (s *Scheduler) owns(id rangeID) bool {
	work := binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(nil, id.keyspace), uint64(id.first))
	own := catalog.Instance{Endpoint: link.Endpoint{Address: s.Self}}.Claim(work)
	return !slices.ContainsFunc(*s.others.Load(), func(other catalog.Instance) bool { return other.Claim(work) > own })
}
