package schedule

import (
	"cmp"
	"encoding/binary"

	"github.com/cespare/xxhash/v2"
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

// owns gives a range to the instance that hashes highest with it, so that one which comes or goes takes
// or leaves only its own share. An instance counts itself even while etcd does not list it.
func (s *Scheduler) owns(id rangeID) bool {
	own := claim(s.Self, id)
	for _, other := range *s.others.Load() {
		if claim(other.Address, id) > own {
			return false
		}
	}
	return true
}

func claim(address string, id rangeID) uint64 {
	key := binary.BigEndian.AppendUint64(make([]byte, 0, 64), id.keyspace)
	return xxhash.Sum64(append(binary.BigEndian.AppendUint64(key, uint64(id.first)), address...))
}
