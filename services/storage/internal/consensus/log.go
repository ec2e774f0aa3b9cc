package consensus

import (
	"errors"
	"fmt"
	"slices"

	"go.etcd.io/raft/v3"
	"go.etcd.io/raft/v3/raftpb"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/services/storage/internal/engine"
)

// log is the entries that are synced to disk. It implements that part of raft.Storage.
type log struct {
	engine *engine.Engine
	id     groupID
	start  *clusterv1.LogStart
	// summaries has one for each entry after start.
	summaries []summary
	bytes     int
	// recent holds the last entries, so that they are not read back. Raft may hold slices of it, so
	// an element is never overwritten.
	recent []*raftpb.Entry
}

type summary struct {
	term uint64
	size int
}

func newLog(e *engine.Engine, id groupID) *log {
	return &log{engine: e, id: id, start: &clusterv1.LogStart{}}
}

// recover counts a stored entry, which follows the one before.
func (l *log) recover(stored []byte) error {
	var entry clusterv1.LogEntry
	err := entry.UnmarshalVTUnsafe(stored)
	l.note(entry.Term, len(entry.Command))
	return err
}

func (l *log) note(term uint64, size int) {
	l.summaries, l.bytes = append(l.summaries, summary{term, size}), l.bytes+size
}

func (l *log) last() uint64 { return l.start.Index + uint64(len(l.summaries)) }

// append takes entries that have been synced. They replace any from their first index on.
func (l *log) append(entries []*raftpb.Entry) {
	if len(entries) == 0 {
		return
	}
	if replaced := int(l.last() + 1 - entries[0].GetIndex()); replaced > 0 {
		kept := len(l.summaries) - replaced
		l.bytes -= total(l.summaries[kept:])
		l.summaries, l.recent = l.summaries[:kept], slices.Clip(l.recent[:max(len(l.recent)-replaced, 0)])
	}
	for _, entry := range entries {
		l.note(entry.GetTerm(), len(entry.Data))
	}
	l.recent = append(l.recent, entries...)
}

func total(summaries []summary) (size int) {
	for _, s := range summaries {
		size += s.size
	}
	return size
}

// forget drops the entries up to an index from memory.
func (l *log) forget(through uint64) {
	if keep := int(l.last() - min(through, l.last())); keep < len(l.recent) {
		l.recent = slices.Clone(l.recent[len(l.recent)-keep:])
	}
}

// truncate deletes the entries up to an index that has been applied.
func (l *log) truncate(b *engine.Batch, through uint64) {
	count := through - l.start.Index
	b.Clear(l.id.entryKey(l.start.Index+1), l.id.entryKey(through+1))
	l.forget(through)
	l.start = &clusterv1.LogStart{Index: through, Term: l.summaries[count-1].term}
	l.bytes -= total(l.summaries[:count])
	l.summaries = slices.Clone(l.summaries[count:])
	b.Set(l.id.key(logStartKey), encode(l.start))
}

func (l *log) FirstIndex() (uint64, error) { return l.start.Index + 1, nil }
func (l *log) LastIndex() (uint64, error)  { return l.last(), nil }

func (l *log) Term(index uint64) (uint64, error) {
	switch {
	case index < l.start.Index:
		return 0, raft.ErrCompacted
	case index == l.start.Index:
		return l.start.Term, nil
	case index > l.last():
		return 0, raft.ErrUnavailable
	default:
		return l.summaries[index-l.start.Index-1].term, nil
	}
}

func (l *log) Entries(low, high, maxSize uint64) ([]*raftpb.Entry, error) {
	if low <= l.start.Index {
		return nil, raft.ErrCompacted
	}
	end, size := low, uint64(0)
	for ; end < high; end++ {
		if size += uint64(l.summaries[end-l.start.Index-1].size); size > maxSize && end > low {
			break
		}
	}
	if firstRecent := l.last() + 1 - uint64(len(l.recent)); low >= firstRecent {
		return slices.Clip(l.recent[low-firstRecent : end-firstRecent]), nil
	}

	entries := make([]*raftpb.Entry, 0, end-low)
	var malformed error
	err := l.engine.Each(l.id.entryKey(low), l.id.entryKey(end), func(_, stored []byte) bool {
		var entry clusterv1.LogEntry
		malformed = entry.UnmarshalVT(stored)
		entries = append(entries, entryAt(low+uint64(len(entries)), &entry))
		return malformed == nil
	})
	if err = errors.Join(err, malformed); err == nil && len(entries) != cap(entries) {
		err = fmt.Errorf("the log lacks some of the entries %d to %d", low, end-1)
	}
	return entries, err
}
