package where

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/cqltype"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/layout"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/refusal"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/syntax"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/term"
)

// Clause is immutable once a query or write has checked it.
type Clause struct {
	table *layout.Table
	// The first two are in the order of their columns.
	partition, clustering, others []*relation
	tokens                        []*relation
	// leading is how many of clustering give slices, and need no filter.
	leading int
	// filtered are those of clustering that Cassandra would put in a filter.
	filtered []*relation
}

// Compile refuses what no statement may have.
func Compile(c *term.Compiler, written []*syntax.Relation) (*Clause, error) {
	w := &Clause{table: c.Table}
	if len(written) > limits.ConditionTerms {
		return nil, refusal.Invalid("a WHERE clause has at most %d relations", limits.ConditionTerms)
	}
	byColumn := make(map[string][]*relation, len(written))
	for _, each := range written {
		if each.Token {
			if err := w.addToken(c, each); err != nil {
				return nil, err
			}
			continue
		}
		r, err := compileRelation(c, each)
		if err != nil {
			return nil, err
		}
		for _, column := range r.columns {
			if err := checkTogether(column.Name, byColumn[column.Name], r); err != nil {
				return nil, err
			}
			byColumn[column.Name] = append(byColumn[column.Name], r)
		}
		group := []*[]*relation{&w.partition, &w.clustering, &w.others, &w.others}[r.first().Role]
		*group = append(*group, r)
	}
	byPosition := func(a, b *relation) int { return cmp.Compare(a.first().Position, b.first().Position) }
	slices.SortStableFunc(w.partition, byPosition)
	slices.SortStableFunc(w.clustering, byPosition)
	for next := 0; w.leading < len(w.clustering); w.leading++ {
		r := w.clustering[w.leading]
		if r.ofParts() || r.first().Position != next {
			break
		}
		if r.exact() {
			next += len(r.columns)
		}
	}
	return w, nil
}

// checkTogether lets a column have a bound at each end, or any number of tests of its parts, or else one relation.
func checkTogether(name string, earlier []*relation, r *relation) error {
	if len(earlier) == 0 || earlier[0].ofParts() && r.ofParts() {
		return nil
	}
	switch other := earlier[0]; {
	case !other.comparison.Slice() || !r.comparison.Slice():
		return refusal.Invalid("%s cannot be restricted by more than one relation, unless they are a lower and an upper bound, or are all of its parts", name)
	case len(earlier) > 1 || other.comparison.Lower() == r.comparison.Lower():
		return refusal.Invalid("More than one restriction was found for the same bound on %s", name)
	case (other.tuple || r.tuple) && other.first() != r.first():
		return refusal.Invalid("Column %s cannot be restricted by two inequalities not starting with the same column", name)
	default:
		return nil
	}
}

func (w *Clause) addToken(c *term.Compiler, written *syntax.Relation) (err error) {
	if !slices.EqualFunc(written.Columns, w.table.Partition, func(name string, column *layout.Column) bool { return name == column.Name }) {
		return refusal.Invalid("The token() function must be applied to all the columns of the partition key, in their order, and to no others")
	}
	if written.Comparison == syntax.NotEqual {
		return refusal.Invalid("Unsupported restriction: token() !=")
	}
	r := &relation{columns: w.table.Partition, comparison: written.Comparison}
	if err := checkTogether("token()", w.tokens, r); err != nil {
		return err
	}
	r.operand, err = c.Compile(written.Operand, term.Receiver{Name: "partition key token", Type: cqltype.Bigint})
	w.tokens = append(w.tokens, r)
	return err
}

func inexact(r *relation) bool { return !r.exact() }

func isIn(r *relation) bool { return r.comparison == syntax.In }

// Keyed reports whether it lists its partitions.
func (w *Clause) Keyed() bool {
	return len(w.partition) == len(w.table.Partition) && !slices.ContainsFunc(w.partition, inexact)
}

// Whole reports whether it lists its rows' clustering keys.
func (w *Clause) Whole() bool {
	columns := 0
	for _, r := range w.clustering {
		columns += len(r.columns)
	}
	return columns == len(w.table.Clustering) && !slices.ContainsFunc(w.clustering, inexact)
}

// ManyPartitions reports whether the partition key has an IN.
func (w *Clause) ManyPartitions() bool { return slices.ContainsFunc(w.partition, isIn) }

// ManyRows reports whether the clustering key has an IN.
func (w *Clause) ManyRows() bool { return slices.ContainsFunc(w.clustering, isIn) }

// OfClustering reports whether it restricts any clustering column.
func (w *Clause) OfClustering() bool { return len(w.clustering) > 0 }

// Of reports whether it restricts any static column, or any regular one.
func (w *Clause) Of(role layout.Role) bool {
	return slices.ContainsFunc(w.others, func(r *relation) bool { return r.first().Role == role })
}

// Fixes reports whether a key column must equal one value.
func (w *Clause) Fixes(column *layout.Column) bool {
	return slices.ContainsFunc(slices.Concat(w.partition, w.clustering), func(r *relation) bool {
		return r.comparison == syntax.Equal && slices.Contains(r.columns, column)
	})
}

// CheckWrite refuses what a modification may not have.
func (w *Clause) CheckWrite(verb syntax.Verb, onlyStatics bool) error {
	switch {
	case len(w.tokens) > 0:
		return refusal.Invalid("The token function cannot be used in WHERE clauses for %s statements", verb)
	case len(w.others) > 0:
		return refusal.Invalid("Non PRIMARY KEY columns found in where clause: %s", w.others[0].first().Name)
	case !w.Keyed():
		return refusal.Invalid("Some partition key parts are missing, or are not given by = or IN: %s needs %s", verb, names(w.table.Partition))
	case onlyStatics && w.OfClustering() && verb != syntax.Insert:
		return refusal.Invalid("Invalid restrictions on clustering columns since the %s statement modifies only static columns", verb)
	case verb != syntax.Delete && !onlyStatics && !w.Whole():
		return refusal.Invalid("Some clustering keys are missing, or are not given by = or IN: %s needs %s", verb, names(w.table.Clustering))
	case w.leading < len(w.clustering):
		return w.gap()
	default:
		return nil
	}
}

func (w *Clause) gap() error {
	return refusal.Invalid("PRIMARY KEY column %q cannot be restricted so, as a preceding column is not restricted by = or IN", w.clustering[w.leading].first().Name)
}

func names(columns []*layout.Column) string {
	quoted := make([]string, len(columns))
	for i, column := range columns {
		quoted[i] = syntax.QuoteName(column.Name)
	}
	return strings.Join(quoted, ", ")
}
