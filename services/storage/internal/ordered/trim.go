package ordered

import (
	"cmp"
	"time"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/schema"
)

// maxTrimStep is how long past its retention a change is kept at least, so that a reader who begins with the
// oldest is not overtaken at once. It is kept up to twice that.
const maxTrimStep = time.Minute

// trim returns the mutation, if it is time for one, that drops the changes which no consumer needs.
func (l *leader) trim(f *feed, table *schema.Table, clock int64) []*clusterv1.Mutation {
	through := f.published
	if table.HasGlobalIndex() && f.state.Delivered != 0 {
		through = min(through, f.state.Delivered)
	}
	if table.StreamId != 0 {
		step := min(maxTrimStep, table.Retention()/2).Microseconds()
		if through = min(through, clock-table.Retention().Microseconds()-step); f.oldest > clock-table.Retention().Microseconds()-2*step {
			return nil
		}
	}
	if f.oldest == 0 || f.oldest > through {
		return nil
	}
	last, err := l.lastChange(f.table, through)
	next, errNext := l.firstAfter(keys.Changes, f.table, through)
	if err = cmp.Or(err, errNext); err != nil {
		l.Env.Log.Error("trimming a change log failed", "error", err)
		return nil
	}
	start := keys.Changes.Key(f.table, l.first(), f.oldest)
	if f.oldest = next; next == 0 && f.newest > through {
		f.oldest = through + 1
	}
	if table.StreamId != 0 && last != 0 {
		f.state.Trimmed, f.state.TrimmedStream, f.dirty = last, table.StreamId, true
	}
	return []*clusterv1.Mutation{{Key: start, End: keys.Changes.Key(f.table, l.first(), through+1)}}
}

// trimmed returns the position before which a table's present stream has lost changes.
func trimmed(state *clusterv1.LogState, table *schema.Table) int64 {
	if state.TrimmedStream != table.StreamId {
		return 0
	}
	return state.Trimmed
}
