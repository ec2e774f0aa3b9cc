package upkeep

import (
	"cmp"
	"sync"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/descriptor"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/record"
	"github.com/hengedb/henge/services/storage/internal/consensus"
)

// noteInterval is how far the stored time of the last repair may lag, so that an idle node stays off its disk.
const noteInterval = time.Hour

// memory is what repairs have found out about one replica. It is not stored, so a node that may have
// lost something in a crash is compared again.
type memory struct {
	mu sync.Mutex
	// tables holds what has been attested under epoch.
	epoch    uint64
	tables   map[uint64]*clusterv1.TableStanding
	repaired int64
}

func (s *Service) memoryOf(group *consensus.Group) *memory {
	if known, ok := s.memories.Load(group); ok {
		return known.(*memory)
	}
	// A replica's arrival is the occasion to forget those that have left.
	for other := range s.memories.Range {
		if other := other.(*consensus.Group); other.Ended() {
			s.memories.Delete(other)
		}
	}
	known, _ := s.memories.LoadOrStore(group, &memory{})
	return known.(*memory)
}

// remember locks the replica's memory, and returns it.
func (r replica) remember() *memory {
	m := r.memoryOf(r.group)
	if m.mu.Lock(); m.epoch != r.warrant.Epoch {
		m.epoch, m.tables = r.warrant.Epoch, map[uint64]*clusterv1.TableStanding{}
	}
	return m
}

// Repaired is Notes.repaired, up to date.
func (s *Service) Repaired(group *consensus.Group) int64 {
	m := s.memoryOf(group)
	m.mu.Lock()
	defer m.mu.Unlock()
	return cmp.Or(m.repaired, group.Notes().Repaired)
}

func (r replica) glance() (*clusterv1.Upkept, error) {
	notes, clock := r.group.Notes(), r.clock()
	standing := &clusterv1.Standing{Range: r.group.Range(), Sound: r.group.Sound() == nil, Scrubbed: notes.Scrubbed, Clock: clock, Full: r.Engine.Full()}
	if clock != 0 {
		standing.Horizon = uint64(min(r.group.Activity.Settled(), record.At(clock-r.PurgeDelay.Microseconds())))
	}

	m := r.remember()
	defer m.mu.Unlock()
	tables := r.tables()
	current := make(map[uint64]*clusterv1.TableStanding, len(tables))
	for _, table := range tables {
		known, version := m.tables[table], r.group.Activity.Version(table)
		if known == nil {
			walked, err := r.Engine.Walk(r.bounds(table), &clusterv1.Work{Entries: 1}, ignore)
			if err != nil {
				return nil, err
			}
			// An empty table has nothing that another replica could lack.
			if known = new(clusterv1.TableStanding); walked.Keys == 0 {
				known.Version = version
			}
		}
		if current[table] = known; known.Version != version {
			standing.Tables = append(standing.Tables, &clusterv1.TableStanding{Table: table, Version: version})
		} else if known.Bytes > 0 {
			standing.Tables = append(standing.Tables, known)
		}
	}
	m.tables = current
	return &clusterv1.Upkept{Standing: standing}, r.vouch(descriptor.Key(r.group.Keyspace(), standing.Range))
}

func ignore(_, _ []byte) error { return nil }

// tables returns those of the replica's keyspace, with their indexes and journals, and its state tables.
func (r replica) tables() (tables []uint64) {
	for _, table := range r.Ring.Catalog.Current().Tables {
		if table.KeyspaceId != r.group.Keyspace() {
			continue
		}
		if tables = append(tables, table.Id); table.Definition.Mode != hengev1.Mode_MODE_ORDERED {
			continue
		}
		tables = append(tables, keys.JournalOf(table.Id))
		for _, ix := range table.Indexes {
			tables = append(tables, ix.Id, keys.JournalOf(ix.Id))
		}
	}
	for table := keys.Requests; table <= keys.Lineage; table++ {
		tables = append(tables, table.ID(r.group.Keyspace()))
	}
	return tables
}

func (r replica) bounds(table uint64) *clusterv1.Span {
	start, end := r.group.Bounds(table)
	return &clusterv1.Span{Start: start, End: end}
}

func (r replica) attest(attest *clusterv1.Attest) error {
	m := r.remember()
	if m.repaired = cmp.Or(attest.Repaired, m.repaired); attest.Table != nil {
		m.tables[attest.Table.Table] = proto.CloneOf(attest.Table)
	}
	m.mu.Unlock()

	if attest.Table != nil {
		return r.reclaim(attest.Table)
	}
	if lag := attest.Repaired - r.group.Notes().Repaired; attest.Scrubbed == 0 && max(lag, -lag) < noteInterval.Microseconds() {
		return nil
	}
	return r.group.Note(func(notes *clusterv1.Notes) {
		if notes.Repaired = attest.Repaired; attest.Scrubbed != 0 {
			notes.Scrubbed = attest.Scrubbed
		}
	})
}
