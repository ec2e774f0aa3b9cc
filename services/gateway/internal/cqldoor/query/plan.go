// Package query runs SELECT.
package query

import (
	"cmp"
	"slices"

	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/cqltype"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/layout"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/refusal"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/statement"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/syntax"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/term"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/where"
)

// plan is what a statement means for one version of its table.
type plan struct {
	table     *layout.Table
	where     *where.Clause
	selectors []*term.Term
	// named has a column for each selector. They are the result's, unless that is JSON.
	named, result []statement.Column
	aggregates    []*term.Aggregate
	// stored names the columns to read, and is nil for all.
	stored  []string
	stamped bool
	// fetchesStatics is set if Cassandra would read them: if the query names one, or no other column outside the key.
	fetchesStatics bool

	limit, perPartitionLimit *term.Term
	distinct, json           bool
	// grouped is set if rows are taken together. They are all one group, unless byPartition has them part at each partition,
	// and wherever one of groupBy changes.
	grouped, byPartition bool
	groupBy              []*term.Term
	reversed             bool
	// orderBy is set if the rows of several partitions are to be sorted.
	orderBy []*layout.Column
}

func compile(c *term.Compiler, s *syntax.Select) (p *plan, err error) {
	p = &plan{table: c.Table, distinct: s.Distinct, json: s.JSON}
	if err := p.selectColumns(c, s.Selectors); err != nil {
		return nil, err
	}
	selected := slices.Clone(c.Columns)
	if p.where, err = where.Compile(c, s.Where); err != nil {
		return nil, err
	}
	byIndex, err := p.where.CheckQuery(s.AllowFiltering)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(p.checkStatics(selected), p.checkDistinct(selected), p.group(c, s.GroupBy), p.order(c, s.OrderBy, byIndex), p.limits(c, s)); err != nil {
		return nil, err
	}

	p.stamped = c.Stamped
	if len(s.Selectors) > 0 && !slices.Contains(c.Columns, c.Table.Attributes) {
		for _, column := range slices.Concat(c.Table.Partition, c.Columns) {
			p.stored = append(p.stored, column.Name)
		}
		slices.Sort(p.stored)
		p.stored = slices.Compact(p.stored)
	}
	return p, nil
}

func (p *plan) selectColumns(c *term.Compiler, selectors []syntax.Selector) error {
	add := func(name string, selector *term.Term) {
		p.selectors = append(p.selectors, selector)
		p.named = append(p.named, statement.Column{Keyspace: p.table.Keyspace, Table: p.table.Name, Name: name, Type: selector.Type})
	}
	if len(selectors) > limits.ConditionTerms {
		return refusal.Invalid("a query has at most %d selectors", limits.ConditionTerms)
	}
	for _, selector := range selectors {
		compiled, err := c.Selector(selector.Term)
		if err != nil {
			return err
		}
		name := cmp.Or(selector.Alias, c.Name(selector.Term))
		if len(name) > limits.AttributeNameBytes {
			return refusal.Invalid("a result's column cannot have so long a name; give the selector an alias")
		}
		add(name, compiled)
	}
	if len(selectors) == 0 {
		for _, column := range p.table.Columns {
			add(column.Name, c.Column(column))
		}
	}
	if p.aggregates, p.result = c.Aggregates, p.named; p.json {
		p.result = []statement.Column{{Keyspace: p.table.Keyspace, Table: p.table.Name, Name: "[json]", Type: cqltype.Text}}
	}
	return nil
}

func (p *plan) checkStatics(selected []*layout.Column) error {
	has := func(roles ...layout.Role) bool {
		return slices.ContainsFunc(selected, func(c *layout.Column) bool { return slices.Contains(roles, c.Role) })
	}
	p.fetchesStatics = p.table.Stored.HasStatics && (has(layout.Static) || p.where.Of(layout.Static) || !has(layout.Regular) && !p.where.Of(layout.Regular))
	if p.where.OfClustering() && has(layout.Static) && !has(layout.Clustering, layout.Regular) {
		return refusal.Invalid("Cannot restrict clustering columns when selecting only static columns")
	}
	return nil
}

func (p *plan) checkDistinct(selected []*layout.Column) error {
	if !p.distinct {
		return nil
	}
	if p.where.OfClustering() || p.where.Of(layout.Regular) {
		return refusal.Invalid("SELECT DISTINCT with WHERE clause only supports restriction by partition key and/or static columns")
	}
	for _, column := range selected {
		if column.Role != layout.PartitionKey && column.Role != layout.Static {
			return refusal.Invalid("SELECT DISTINCT queries must only request partition key columns and/or static columns (not %s)", column.Name)
		}
	}
	for _, column := range p.table.Partition {
		if !p.where.Keyed() && !slices.Contains(selected, column) {
			return refusal.Invalid("SELECT DISTINCT queries must request all the partition key columns (missing %s)", column.Name)
		}
	}
	return nil
}

func (p *plan) limits(c *term.Compiler, s *syntax.Select) (err error) {
	switch {
	case s.PerPartitionLimit == nil:
	case p.distinct || p.grouped && !p.byPartition:
		return refusal.Invalid("PER PARTITION LIMIT is not allowed with SELECT DISTINCT, or with aggregates that have no GROUP BY")
	default:
		p.perPartitionLimit, err = c.Compile(s.PerPartitionLimit, term.Receiver{Name: "[per_partition_limit]", Type: cqltype.Int})
	}
	if s.Limit != nil && err == nil {
		p.limit, err = c.Compile(s.Limit, term.Receiver{Name: "[limit]", Type: cqltype.Int})
	}
	return err
}
