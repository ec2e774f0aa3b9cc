package where

import (
	"slices"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/layout"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/refusal"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/syntax"
)

// Tools match on the words of this one.
var errFiltering = refusal.Invalid("Cannot execute this query as it might involve data filtering and thus may have unpredictable performance. " +
	"If you want to execute this query despite the performance unpredictability, use ALLOW FILTERING")

// serves reports whether Cassandra would answer the relation from the index.
func serves(ix *layout.Index, r *relation) bool {
	if !slices.ContainsFunc(r.columns, func(c *layout.Column) bool { return c.Name == ix.Column.Name }) {
		return false
	}
	switch kind := ix.Column.Type.Kind; {
	case r.key != nil:
		return ix.Part == hengev1.Part_PART_ENTRIES
	case r.comparison == syntax.Contains:
		return ix.Part == hengev1.Part_PART_VALUES
	case r.comparison == syntax.ContainsKey:
		return ix.Part == hengev1.Part_PART_KEYS
	case r.comparison.Slice():
		return ix.Attached && !r.tuple && !kind.Nested() && kind != value.Text && kind != value.Boolean && kind != value.UUID && kind != value.Blob
	default:
		return r.comparison == syntax.Equal && ix.Part == hengev1.Part_PART_UNSPECIFIED
	}
}

func (w *Clause) indexed(r *relation) bool {
	return slices.ContainsFunc(w.table.Indexes, func(ix *layout.Index) bool { return serves(ix, r) })
}

// answered reports whether indexes answer all the relations: the attached ones together, or another alone.
func (w *Clause) answered(relations []*relation) bool {
	return len(relations) == 1 && w.indexed(relations[0]) || !slices.ContainsFunc(relations, func(r *relation) bool {
		return !slices.ContainsFunc(w.table.Indexes, func(ix *layout.Index) bool { return ix.Attached && serves(ix, r) })
	})
}

// CheckQuery refuses what Cassandra would not filter unasked, and reports whether that would read an index.
func (w *Clause) CheckQuery(allowFiltering bool) (byIndex bool, _ error) {
	anyIndexed := slices.ContainsFunc(slices.Concat(w.partition, w.clustering, w.others), w.indexed)
	scans, gap := !w.Keyed(), w.leading < len(w.clustering)

	var filtered []*relation
	if scans && (len(w.tokens) == 0 || len(w.partition) > 0) {
		filtered, byIndex = w.partition, anyIndexed
	}
	if byIndex = byIndex || gap && anyIndexed || scans && slices.ContainsFunc(w.clustering, w.indexed); byIndex || gap {
		filtered, w.filtered = slices.Concat(filtered, w.clustering), w.clustering[w.leading:]
		if i := slices.IndexFunc(w.clustering[:w.leading], w.indexed); i >= 0 {
			w.filtered = w.clustering[i:]
		}
	}
	filtered, byIndex = slices.Concat(filtered, w.others), byIndex || anyIndexed && len(w.others) > 0

	switch {
	case byIndex && w.ManyPartitions():
		return false, refusal.Invalid("Select on indexed columns and with IN clause for the PRIMARY KEY are not supported")
	case allowFiltering:
		return byIndex, nil
	case gap && !anyIndexed:
		return false, w.gap()
	case !w.answered(filtered), len(filtered) == 0 && scans && w.OfClustering():
		return false, errFiltering
	default:
		return byIndex, nil
	}
}
