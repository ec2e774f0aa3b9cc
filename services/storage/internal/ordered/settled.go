package ordered

import (
	"cmp"
	"errors"
	"maps"
	"sync"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/services/storage/internal/consensus"
)

// settledAt holds, by table, the log index at which each replica was last found settled.
type settledAt struct {
	mu     sync.Mutex
	tables map[uint64]map[*consensus.Group]uint64
}

// FindSettled answers from memory for the replicas that have applied nothing since it was last asked.
//
// A write that has been acknowledged is in the logs of a majority. So one replica of any other majority has it:
// not yet applied, or in a lock, or in the change log and not known to be delivered. Otherwise it has been.
func (s *Service) FindSettled(groups []*consensus.Group, table uint64) (*clusterv1.Settled, error) {
	keyspace, _, _ := keys.SplitTableID(table)
	before, now, settled := s.settled.of(table), map[*consensus.Group]uint64{}, &clusterv1.Settled{}
	for _, g := range groups {
		applied, all := g.AppliedAll()
		if g.Keyspace() != keyspace || !all || g.Sound() != nil {
			continue
		}
		if before[g] != applied {
			if owes, err := s.mayOwe(g, table); err != nil {
				return nil, err
			} else if owes {
				continue
			}
		}
		// Until now, its rows could have been deleted.
		if held := g.Range(); g.Sound() == nil && g.Applied() == applied {
			now[g], settled.FirstTokens, settled.Epochs = applied, append(settled.FirstTokens, held.FirstToken), append(settled.Epochs, held.Epoch)
		}
	}
	s.settled.replace(table, now, s.Catalog.Current().TableDropped)
	return settled, nil
}

func (s *Service) mayOwe(g *consensus.Group, table uint64) (owes bool, err error) {
	view, err := s.Engine.View()
	if err != nil {
		return false, err
	}
	defer view.Close()
	first, state := g.Range().FirstToken, &clusterv1.LogState{}
	stored, err := view.Get(keys.LogState.Key(table, first, 0))
	if err = cmp.Or(err, state.UnmarshalVT(stored)); err != nil {
		return false, err
	}
	// A walk that gives up among deleted keys has not shown that there is none.
	look := func(start, end []byte) {
		walked, failed := view.Walk(&clusterv1.Span{Start: start, End: end}, &clusterv1.Work{Entries: deletedLocks}, func(_, _ []byte) error { return errEnough })
		if owes = owes || failed != nil || walked.Stop != nil; !errors.Is(failed, errEnough) {
			err = cmp.Or(err, failed)
		}
	}
	if state.Delivered != 0 {
		look(keys.Changes.Key(table, first, state.Delivered+1), keys.Changes.End(table, first))
	}
	if !owes {
		look(g.Bounds(keys.Locks.ID(g.Keyspace())))
	}
	return owes, err
}

// deletedLocks is how many are passed before it is quicker to ask the leader.
const deletedLocks = 256

func (s *settledAt) of(table uint64) map[*consensus.Group]uint64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.tables[table]
}

func (s *settledAt) replace(table uint64, found map[*consensus.Group]uint64, dropped func(uint64) bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.tables[table] == nil {
		maps.DeleteFunc(s.tables, func(other uint64, _ map[*consensus.Group]uint64) bool { return dropped(other) })
	}
	s.tables[table] = found
}
