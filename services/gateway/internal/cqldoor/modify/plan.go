// Package modify runs INSERT, UPDATE, DELETE and batches of them.
package modify

import (
	"slices"

	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/cqltype"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/layout"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/refusal"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/syntax"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/term"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/where"
)

// plan is what a modification means for one version of its table.
type plan struct {
	*syntax.Modification
	table *layout.Table
	// where is nil if json gives the key.
	where          *where.Clause
	json           *term.Term
	changes        []*change
	conditions     []*condition
	ttl, timestamp *term.Term
	counters       bool
	// ofStatics is set if it is of no row, but of its partition's static columns.
	ofStatics bool
}

func (p *plan) conditional() bool { return p.IfExists || p.IfNotExists || len(p.If) > 0 }

func compile(c *term.Compiler, m *syntax.Modification) (p *plan, err error) {
	p = &plan{Modification: m, table: c.Table, counters: c.Table.Counters()}
	if err := p.check(); err != nil {
		return nil, err
	}
	if p.ttl, err = compileOptional(c, m.TTL, "[ttl]", cqltype.Int); err != nil {
		return nil, err
	}
	if p.timestamp, err = compileOptional(c, m.Timestamp, "[timestamp]", cqltype.Bigint); err != nil {
		return nil, err
	}
	if p.json, err = compileOptional(c, m.JSON, "[json]", cqltype.Text); err != nil || p.json != nil {
		return p, err
	}

	relations, changes := m.Where, m.Changes
	if m.Verb == syntax.Insert {
		if relations, changes, err = splitInsert(c.Table, m); err != nil {
			return nil, err
		}
	}
	if p.changes, err = compileChanges(c, m.Verb, changes); err != nil {
		return nil, err
	}
	for _, written := range m.If {
		compiled, err := compileCondition(c, written)
		if p.conditions = append(p.conditions, compiled); err != nil {
			return nil, err
		}
	}
	if p.where, err = where.Compile(c, relations); err != nil {
		return nil, err
	}
	return p, p.checkKey()
}

func compileOptional(c *term.Compiler, t *syntax.Term, name string, of value.Type) (*term.Term, error) {
	if t == nil {
		return nil, nil
	}
	return c.Compile(t, term.Receiver{Name: name, Type: of})
}

func (p *plan) check() error {
	switch {
	case p.table.View():
		return refusal.Invalid("Cannot directly modify a materialized view")
	case p.counters && p.Verb == syntax.Insert:
		return refusal.Invalid("INSERT statements are not allowed on counter tables, use UPDATE instead")
	case p.counters && (p.conditional() || p.Timestamp != nil || p.TTL != nil):
		return refusal.Invalid("Counter tables take no conditions, and no custom timestamp or TTL")
	case p.conditional() && p.Timestamp != nil:
		return refusal.Invalid("Cannot provide custom timestamp for conditional updates")
	case len(p.If) > limits.ConditionTerms:
		return refusal.Invalid("a statement has at most %d conditions", limits.ConditionTerms)
	default:
		return nil
	}
}

// splitInsert returns an INSERT as an UPDATE would have it.
func splitInsert(table *layout.Table, m *syntax.Modification) (key []*syntax.Relation, changes []*syntax.Change, _ error) {
	if len(m.Columns) != len(m.Values) {
		return nil, nil, refusal.Invalid("Unmatched column names/values")
	}
	for i, name := range m.Columns {
		column, err := table.Column(name)
		switch target := (syntax.Target{Column: name}); {
		case err != nil:
			return nil, nil, err
		case column.InKey():
			key = append(key, &syntax.Relation{Target: target, Comparison: syntax.Equal, Operand: m.Values[i]})
		default:
			changes = append(changes, &syntax.Change{Target: target, Operand: m.Values[i]})
		}
	}
	return key, changes, nil
}

// changesAny reports whether it changes a column of the role.
func (p *plan) changesAny(role layout.Role) bool {
	return slices.ContainsFunc(p.changes, func(c *change) bool { return c.column.Role == role })
}

func (p *plan) testsAny(role layout.Role) bool {
	return slices.ContainsFunc(p.conditions, func(c *condition) bool { return c.column.Role == role })
}

func (p *plan) checkKey() error {
	ofRows := p.changesAny(layout.Regular) || p.Verb == syntax.Delete && len(p.changes) == 0 || p.testsAny(layout.Regular)
	p.ofStatics = !ofRows && (p.changesAny(layout.Static) || p.testsAny(layout.Static)) && (p.Verb != syntax.Insert || !p.where.OfClustering())
	switch err := p.where.CheckWrite(p.Verb, p.ofStatics); {
	case err != nil:
		return err
	case ofRows && !p.where.Whole() && p.conditional():
		return refusal.Invalid("DELETE statements must restrict all PRIMARY KEY columns with equality relations in order to have conditions")
	case ofRows && !p.where.Whole() && len(p.changes) > 0:
		return refusal.Invalid("Range deletions are not supported for specific columns")
	default:
		return nil
	}
}
