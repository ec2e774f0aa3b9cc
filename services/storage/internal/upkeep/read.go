package upkeep

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"hash"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/services/storage/internal/engine"
	"github.com/hengedb/henge/services/storage/internal/shade"
)

// rowCost is what handling a row costs besides its size, in bytes that would take as long.
const rowCost = 256

// stepLimit bounds what a step reads, unless its request does.
var stepLimit = &clusterv1.Work{Entries: 4096, Bytes: 2 << 20}

func costOf(w engine.Walked) uint64 { return uint64(w.Bytes + rowCost*w.Keys) }

// visitor is given a key and its record, which are valid only during the call.
type visitor func(key, stored []byte) error

// readVisible is shade.WalkVisible on the replica as it is now.
func (r replica) readVisible(ctx context.Context, span *clusterv1.Span, limit *clusterv1.Work, visit visitor) (engine.Walked, error) {
	view, err := r.Engine.View()
	if err != nil {
		return engine.Walked{}, err
	}
	defer view.Close()
	walked, err := shade.WalkVisible(ctx, view, span, limit, visit)
	if err != nil {
		return walked, err
	}
	return walked, r.vouch(span.Start)
}

// digest is the start of a SHA-256 hash.
type digest [16]byte

// hasher hashes a run of rows.
type hasher struct {
	hash    hash.Hash
	scratch [sha256.Size]byte
}

func newHasher() *hasher { return &hasher{hash: sha256.New()} }

func (h *hasher) add(key, stored []byte) {
	h.hash.Write(binary.AppendUvarint(binary.AppendUvarint(h.scratch[:0], uint64(len(key))), uint64(len(stored))))
	h.hash.Write(key)
	h.hash.Write(stored)
}

// finish returns the run's hash, and begins another.
func (h *hasher) finish() digest {
	defer h.hash.Reset()
	return digest(h.hash.Sum(h.scratch[:0]))
}

func (h *hasher) row(key, stored []byte) digest {
	h.add(key, stored)
	return h.finish()
}

func copyOf(key, stored []byte) *clusterv1.Entry {
	kept := append(append(make([]byte, 0, len(key)+len(stored)), key...), stored...)
	return &clusterv1.Entry{Key: kept[:len(key):len(key)], Record: kept[len(key):]}
}
