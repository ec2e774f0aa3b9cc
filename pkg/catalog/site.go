package catalog

import (
	"slices"
	"sort"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/quorum"
	"github.com/hengedb/henge/pkg/schema"
)

// ErrStale refuses a request whose sender has an older catalog.
var ErrStale = fault.New(fault.StaleCatalog, "the table or its ranges changed during the request; retry")

// Site is where a key belongs.
type Site struct {
	Snapshot *Snapshot
	Table    *schema.Table
	Token    int64
	Range    *clusterv1.Range
}

// Locate returns the site of a key of the target's table. The snapshot must have caught up with
// the target, so that a table it lacks is a dropped one.
func (s *Snapshot) Locate(target *clusterv1.Target, key []byte) (Site, error) {
	id, token, ok := keys.Locate(key)
	if !ok || id != target.GetTableId() {
		return Site{}, fault.New(fault.Internal, "a request's key is not of its table")
	}
	table := s.tables[id]
	if table == nil {
		return Site{}, ErrStale
	}
	_, held := s.RangeOf(key)
	return Site{Snapshot: s, Table: table, Token: token, Range: held}, nil
}

// RangeOf returns the keyspace of any key, and the range that holds it: nil if the keyspace is unknown.
func (s *Snapshot) RangeOf(key []byte) (keyspace uint64, held *clusterv1.Range) {
	_, token, _ := keys.Locate(key)
	keyspace = keys.Keyspace(key)
	ranges := s.keyspaces[keyspace].GetRanges()
	if len(ranges) == 0 {
		return keyspace, nil
	}
	return keyspace, ranges[sort.Search(len(ranges), func(i int) bool { return ranges[i].LastToken >= token })]
}

// Quorum returns what a new request needs at the site. It refuses one that was made for an earlier
// version of the table; replicas do not, since hints outlive versions.
func (s Site) Quorum(target *clusterv1.Target, level hengev1.Consistency) (quorum.Quorum, error) {
	if target.TableVersion != s.Table.Version {
		return quorum.Quorum{}, ErrStale
	}
	return quorum.Of(level, len(s.Range.Replicas))
}

// Holds reports whether a node has a replica of the range.
func Holds(r *clusterv1.Range, node uint64) bool {
	return slices.ContainsFunc(r.Replicas, func(replica *clusterv1.Replica) bool { return replica.NodeId == node })
}
