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

// newMerger returns record.Merge as Pebble calls it. It tells nominate of keys with long chains, and
// complain of operands that are malformed.
func newMerger(nominate func(key []byte), complain func(error)) *pebble.Merger {
	return &pebble.Merger{
		Name: "henge.record.1",
		Merge: func(key, operand []byte) (pebble.ValueMerger, error) {
			kept := slices.Concat(key, operand)
			return &merging{nominate: nominate, complain: complain, key: kept[:len(key)], first: kept[len(key):], operands: 1}, nil
		},
	}
}

// merging merges one key's operands. Their order does not matter.
type merging struct {
	nominate func([]byte)
	complain func(error)
	key      []byte
	// first stays undecoded while it is the only operand, as it usually is.
	first    []byte
	operands int
	// partial holds merged runs, each at least twice the size of the next. So many small additions
	// to a large collection cost n log n, not n².
	partial []record.Record
	// malformed is such an operand, and becomes the result, so the key's reads fail. If the merge did,
	// Pebble would repeat the flush for ever, even as it opens.
	malformed []byte
}

func (m *merging) MergeNewer(operand []byte) error { return m.MergeOlder(operand) }

func (m *merging) MergeOlder(operand []byte) error {
	if m.operands++; m.operands == 2 {
		m.push(m.first)
	}
	m.push(bytes.Clone(operand))
	return nil
}

func (m *merging) push(operand []byte) {
	run, err := record.Decode(operand)
	if err != nil {
		m.malformed = operand
		m.complain(err)
		return
	}
	for last := len(m.partial) - 1; last >= 0 && weight(m.partial[last]) < 2*weight(run); last-- {
		run, m.partial = record.Merge(m.partial[last], run), m.partial[:last]
	}
	m.partial = append(m.partial, run)
}

func weight(r record.Record) int { return 1 + len(r.Cells) + len(r.Ranges) }

func (m *merging) Finish(bool) ([]byte, io.Closer, error) {
	if m.operands == 1 {
		return m.first, nil, nil
	}
	if m.malformed != nil {
		return m.malformed, nil, nil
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
