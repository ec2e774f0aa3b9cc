package engine

import (
	"bytes"
	"slices"

	"github.com/cockroachdb/pebble/v2"

	"github.com/hengedb/henge/pkg/keys"
)

// runOrdered is run for an ordered table. That has no tombstones of Henge's own, but its deleted rows
// are Pebble's tombstones until they are compacted, and an iterator passes any number in one step.
func (f *fetch) runOrdered(passed *passing) error {
	oneKey := keys.IsNext(f.span.Start, f.span.End)
	// A table whose rows have no clustering key has no heads.
	if f.head != nil && (!oneKey || len(f.span.Start) > len(f.head)+1) {
		f.addIfStored(f.head)
	}
	if oneKey {
		f.addIfStored(f.span.Start)
		return f.err
	}

	f.iter.SetBounds(f.span.Start, f.span.End)
	passed.begin(f.limit.Deleted, f.span.Reverse)
	defer passed.end()
	first, next := func() pebble.IterValidityState { return f.iter.SeekGEWithLimit(f.span.Start, passed.limit) }, f.iter.NextWithLimit
	if f.span.Reverse {
		first, next = func() pebble.IterValidityState { return f.iter.SeekLTWithLimit(f.span.End, passed.limit) }, f.iter.PrevWithLimit
	}
	context, size := len(f.result.Entries), 0
	for state := first(); f.check(state != pebble.IterExhausted) || passed.tooMany(); state = next(passed.limit) {
		if passed.tooMany() || f.full(f.result.Entries[context:], size) {
			// The key last passed is the first that is not in the answer.
			if f.result.Stop = bytes.Clone(passed.last); f.span.Reverse {
				f.result.Stop = keys.Next(f.result.Stop)
			}
			break
		}
		entry := f.entry()
		f.result.Entries, size = append(f.result.Entries, entry), size+len(entry.Key)+len(entry.Record)
		passed.deleted--
	}
	if f.result.Deleted = uint32(passed.deleted); f.span.Reverse {
		slices.Reverse(f.result.Entries[context:])
	}
	return f.err
}

func (f *fetch) addIfStored(key []byte) {
	f.iter.SetBounds(key, keys.Next(key))
	if f.check(f.iter.SeekPrefixGE(key)) {
		f.result.Entries = append(f.result.Entries, f.entry())
	}
}

// passing counts the keys that an iterator passes, and stops it after too many. Pebble has no such
// limit, but it shows each key to SkipPoint and compares each with a limiting key, which is moved.
type passing struct {
	counting, reverse bool
	deleted, allowed  int
	last              []byte
	// limit is beyond every key until too many are passed, and then before every key.
	limit []byte
}

func (p *passing) begin(allowed uint32, reverse bool) {
	*p = passing{counting: true, reverse: reverse, allowed: int(allowed), last: p.last[:0], limit: []byte{0xff}}
	if reverse {
		p.limit[0] = 0
	}
}

func (p *passing) end() { p.counting = false }

func (p *passing) tooMany() bool { return p.allowed > 0 && p.deleted > p.allowed }

// see is IterOptions.SkipPoint. It skips nothing.
func (p *passing) see(key []byte) bool {
	if p.counting && !p.tooMany() && !bytes.Equal(key, p.last) {
		if p.deleted, p.last = p.deleted+1, append(p.last[:0], key...); p.tooMany() {
			p.limit[0] = ^p.limit[0]
		}
	}
	return false
}
