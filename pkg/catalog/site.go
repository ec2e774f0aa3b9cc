package catalog

import (
	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/environment"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/keys"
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

// Label names the site's table and range in a span.
func (s Site) Label(span environment.Span) {
	if span.Recording() {
		span.Text("table", s.Table.FullName())
		span.Range(s.Range.GetId())
	}
}

// RangeOf returns the keyspace of any key, and the range that holds it: nil if the keyspace is unknown.
func (s *Snapshot) RangeOf(key []byte) (keyspace uint64, held *clusterv1.Range) {
	_, token, _ := keys.Locate(key)
	keyspace = keys.Keyspace(key)
	return keyspace, s.TokenMap(keyspace).At(token)
}

// Current refuses a new request that was made for an earlier version of the table. Replicas do not,
// since hints outlive versions.
func (s Site) Current(target *clusterv1.Target) error {
	if target.TableVersion != s.Table.Version {
		return ErrStale
	}
	return nil
}
