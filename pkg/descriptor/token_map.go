package descriptor

import (
	"slices"
	"sort"

	"google.golang.org/protobuf/proto"

	"github.com/hengedb/henge/pkg/api/clusterv1"
)

// TokenMap is a keyspace's descriptors, in order and covering every token. If only part of a split is
// known, the rest of the old range stays as a remnant: with id 0, and good only for finding a replica
// that knows better.
type TokenMap []*clusterv1.Range

func (m TokenMap) index(token int64) int {
	return sort.Search(len(m), func(i int) bool { return m[i].LastToken >= token })
}

// At returns the descriptor that has a token, or nil if the map is empty.
func (m TokenMap) At(token int64) *clusterv1.Range {
	if len(m) == 0 {
		return nil
	}
	return m[m.index(token)]
}

// Within returns the descriptors that have any of a range's tokens.
func (m TokenMap) Within(r *clusterv1.Range) TokenMap {
	if len(m) == 0 {
		return nil
	}
	return m[m.index(r.FirstToken) : m.index(r.LastToken)+1]
}

// With returns the map with a descriptor in place of the older ones, and whether there were any.
func (m TokenMap) With(r *clusterv1.Range) (TokenMap, bool) {
	if !slices.ContainsFunc(m.Within(r), func(known *clusterv1.Range) bool { return Newer(r, known) }) {
		return m, false
	}
	// Ranges only ever split, so the older descriptors are all of one range that included this one.
	var parts TokenMap
	for _, known := range m.Within(r) {
		if !Newer(r, known) {
			parts = append(parts, known)
			continue
		}
		if known.FirstToken < r.FirstToken {
			parts = append(parts, clip(known, known.FirstToken, r.FirstToken-1))
		}
		parts = append(parts, clip(r, max(known.FirstToken, r.FirstToken), min(known.LastToken, r.LastToken)))
		if known.LastToken > r.LastToken {
			parts = append(parts, clip(known, r.LastToken+1, known.LastToken))
		}
	}
	return slices.Concat(m[:m.index(r.FirstToken)], parts, m[m.index(r.LastToken)+1:]), true
}

func clip(r *clusterv1.Range, first, last int64) *clusterv1.Range {
	if first != r.FirstToken || last != r.LastToken {
		r = proto.CloneOf(r)
		r.Id, r.FirstToken, r.LastToken = 0, first, last
	}
	return r
}
