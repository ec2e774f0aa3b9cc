package ordered

import (
	"cmp"
	"slices"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/schema"
)

// A range that finds an attempt's anchor dropped takes the attempt for abandoned. So a keyspace is
// dropped only once its ranges have told the others of every commit, and will make no more.

var errAnnouncing = fault.New(fault.Unavailable, "the range has yet to tell another keyspace of a commit; retry")

// close refuses the tables from before a revision, whatever a later leader's catalog says, and
// answers once no decision is left.
func (l *leader) close(r *request, closing *clusterv1.Close) {
	l.closedBefore = max(l.closedBefore, closing.Revision)
	start, _ := l.term.Bounds(keys.Closed.ID(l.term.Keyspace()))
	stored := set(keys.Closed.Key(start, nil), &clusterv1.Close{Revision: l.closedBefore})
	l.term.Propose([]*clusterv1.Mutation{stored}, func(err error) {
		if err == nil {
			var left error
			err = load(l, keys.Decisions, func([]byte, *clusterv1.Finish) { left = errAnnouncing })
			err = cmp.Or(err, left)
		}
		r.fail(err)
	})
}

// hasTables tells a keyspace that is in use again, after a drop that failed, from one that is going.
func (l *leader) hasTables() bool {
	return slices.ContainsFunc(l.Catalog.Current().Tables, func(table *clusterv1.Table) bool {
		return table.KeyspaceId == l.term.Keyspace() && table.Version >= l.closedBefore
	})
}

func (l *leader) closedTo(tables []*schema.Table) bool {
	return slices.ContainsFunc(tables, func(table *schema.Table) bool { return table.Version < l.closedBefore })
}
