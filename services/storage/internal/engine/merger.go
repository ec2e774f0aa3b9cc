package engine

import (
	"bytes"
	"io"
	"slices"

	"github.com/cockroachdb/pebble/v2"

	"github.com/hengedb/henge/pkg/record"
)

// longChain is how many operands make a key worth rewriting as one.
const longChain = 8

// newMerger returns record.Merge as Pebble calls it. It tells nominate of keys with long chains.
func newMerger(nominate func(key []byte)) *pebble.Merger {
	return &pebble.Merger{
		Name: "henge.record.1",
		Merge: func(key, operand []byte) (pebble.ValueMerger, error) {
			kept := slices.Concat(key, operand)
			return &merging{nominate: nominate, key: kept[:len(key)], first: kept[len(key):], operands: 1}, nil
		},
	}
}

// merging merges one key's operands. Their order does not matter.
type merging struct {
	nominate func([]byte)
	key      []byte
	// first stays undecoded while it is the only operand, as it usually is.
	first    []byte
	operands int
	// partial holds merged runs, each at least twice the size of the next. So many small additions
	// to a large collection cost n log n, not n².
	partial []record.Record
}

func (m *merging) MergeNewer(operand []byte) error { return m.MergeOlder(operand) }

func (m *merging) MergeOlder(operand []byte) error {
	if m.operands++; m.operands == 2 {
		if err := m.push(m.first); err != nil {
			return err
		}
	}
	return m.push(bytes.Clone(operand))
}

func (m *merging) push(operand []byte) error {
	run, err := record.Decode(operand)
	if err != nil {
		return err
	}
	for last := len(m.partial) - 1; last >= 0 && weight(m.partial[last]) < 2*weight(run); last-- {
		run, m.partial = record.Merge(m.partial[last], run), m.partial[:last]
	}
	m.partial = append(m.partial, run)
	return nil
}

func weight(r record.Record) int { return 1 + len(r.Cells) + len(r.Ranges) }

func (m *merging) Finish(bool) ([]byte, io.Closer, error) {
	if m.operands == 1 {
		return m.first, nil, nil
	}
	if m.operands >= longChain {
		m.nominate(m.key)
	}
	merged := m.partial[len(m.partial)-1]
	for _, run := range slices.Backward(m.partial[:len(m.partial)-1]) {
		merged = record.Merge(run, merged)
	}
	return merged.Encode(), nil, nil
}
