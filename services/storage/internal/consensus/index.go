package consensus

import (
	"cmp"
	"slices"
	"sort"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/keys"
)

type groupID struct {
	keyspace, id uint64
	first        int64
}

func idOf(keyspace uint64, r *clusterv1.Range) groupID { return groupID{keyspace, r.Id, r.FirstToken} }

// index is a node's groups, by keyspace and first token. No two share a token. It is replaced, and
// never changed in place.
type index []*Group

// before returns the group that begins at or before a token of a keyspace, or nil.
func (x index) before(keyspace uint64, token int64) *Group {
	after := sort.Search(len(x), func(i int) bool {
		return x[i].id.keyspace > keyspace || x[i].id.keyspace == keyspace && x[i].id.first > token
	})
	if after == 0 || x[after-1].id.keyspace != keyspace {
		return nil
	}
	return x[after-1]
}

// overlapping returns a group that has any of the tokens from first to last, or nil.
func (x index) overlapping(keyspace uint64, first, last int64) *Group {
	if g := x.before(keyspace, last); g != nil && g.Range().LastToken >= first {
		return g
	}
	return nil
}

// add needs h.indexing.
func (h *Host) add(groups ...*Group) {
	x := index(slices.Concat(h.Groups(), groups))
	slices.SortFunc(x, func(a, b *Group) int {
		return cmp.Or(cmp.Compare(a.id.keyspace, b.id.keyspace), cmp.Compare(a.id.first, b.id.first))
	})
	h.groups.Store(&x)
}

// Groups returns the node's replicas, in the ring's order. The caller must not change the slice.
func (h *Host) Groups() []*Group { return *h.groups.Load() }

// Group returns this node's replica of the range that holds a key, or nil.
func (h *Host) Group(key []byte) *Group {
	_, token, _ := keys.Locate(key)
	return h.groups.Load().overlapping(keys.Keyspace(key), token, token)
}

func (h *Host) find(name *clusterv1.Group) *Group {
	if g := h.groups.Load().before(name.GetKeyspace(), name.GetFirstToken()); g != nil && g.id.id == name.GetRange() {
		return g
	}
	return nil
}
