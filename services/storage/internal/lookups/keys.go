package lookups

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/index"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/record"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/services/storage/internal/engine"
)

//	'i' index(8) hash of the term(8) the row's key from its token on   an entry, with no value
//	'b' index(8)                                                       the index's Build
//
// So one range's rows under one term are one span, in their own order. Terms that share a hash only nominate
// each other's rows.

const (
	// tokenAt is in a row's key, and rowAt in an entry's.
	tokenAt = 1 + 8
	rowAt   = 1 + 8 + 8
)

func buildKey(id uint64) []byte { return binary.BigEndian.AppendUint64([]byte{engine.BuildTag}, id) }

func indexPrefix(id uint64) []byte { return binary.BigEndian.AppendUint64([]byte{engine.IndexTag}, id) }

func hashPrefix(id, hash uint64) []byte { return binary.BigEndian.AppendUint64(indexPrefix(id), hash) }

func termPrefix(ix *schema.Index, term index.Term) []byte {
	return hashPrefix(ix.Id, xxhash.Sum64(term.SortKey()))
}

func entryOf(prefix, row []byte) []byte { return slices.Concat(prefix, row[tokenAt:]) }

func rowOf(ix *schema.Index, entry []byte) []byte {
	return slices.Concat(keys.Table(ix.Base.Id), entry[rowAt:])
}

// entrySpan returns the entries that a span of rows may have under a term.
func entrySpan(ix *schema.Index, prefix []byte, rows *clusterv1.Span) *clusterv1.Span {
	span := &clusterv1.Span{Start: entryOf(prefix, rows.Start), End: keys.PrefixEnd(prefix)}
	if bytes.HasPrefix(rows.End, keys.Table(ix.Base.Id)) {
		span.End = entryOf(prefix, rows.End)
	}
	return span
}

// appendEntries appends those that a record calls for, and reports whether a value had to be left out.
func appendEntries(entries [][]byte, ix *schema.Index, key []byte, r record.Record) (_ [][]byte, skipped bool) {
	terms, skipped := index.Terms(ix, key, r)
	for _, term := range terms {
		entries = append(entries, entryOf(termPrefix(ix, term), key))
	}
	return entries, skipped
}
