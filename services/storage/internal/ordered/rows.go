package ordered

import "bytes"

// Pebble has two ways to read one key. Get stops at the newest version, but goes without the filters of the
// last level; an iterator has those, but seeks in every level. So a leader guesses, from its latest reads,
// whether the key is there.
const maxConfidence = 4

// row is get for a key of a table's rows or an index's entries, which may well be absent.
func (l *leader) row(key []byte) (stored []byte, err error) {
	if pending, ok := l.term.Pending.Get(key); ok {
		return pending, nil
	}
	if l.confidence > 0 {
		stored, err = l.Engine.Get(key)
	} else {
		stored, err = l.Engine.Probe(key)
	}
	if len(stored) > 0 {
		l.confidence = min(l.confidence+1, maxConfidence)
	} else {
		l.confidence = max(l.confidence-2, -maxConfidence)
	}
	return stored, err
}

// rowBefore is leader.row for an evaluation, which may ask for the same row again when it derives.
func (w *workspace) rowBefore(key []byte) (stored []byte, err error) {
	if !bytes.Equal(key, w.lastRead.key) {
		if w.lastRead.stored, err = w.leader.row(key); err != nil {
			return nil, err
		}
		w.lastRead.key, w.fetchedBytes = key, w.fetchedBytes+len(key)+len(w.lastRead.stored)
	}
	return w.lastRead.stored, nil
}
