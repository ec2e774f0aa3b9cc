package ddl

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/cqltype"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/layout"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/refusal"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/syntax"
)

// shapeView gives a view its key and its columns.
func shapeView(view *hengev1.Index, base *layout.Table, s *syntax.CreateView) error {
	selected, err := selectedColumns(base, s.Selectors)
	if err != nil {
		return err
	}
	partition, names := s.Keys[0].Partition, s.Keys[0].Clustering
	key := slices.Concat(partition, names)
	if err := checkViewKey(base, key, selected, s.Where); err != nil {
		return err
	}
	clustering, err := clusteringKey(names, s.Order)
	if err != nil || s.Order != nil && len(s.Order) != len(names) {
		return refusal.Invalid("Clustering key columns must exactly match columns in CLUSTERING ORDER BY directive")
	}
	for _, name := range partition {
		view.PartitionKey = append(view.PartitionKey, &hengev1.IndexKey{Column: name})
	}
	for _, c := range clustering {
		// Without an order of its own, a view has its table's.
		view.SortKey = append(view.SortKey, &hengev1.IndexKey{Column: c.Name, Descending: c.Descending || s.Order == nil && declared(base, c.Name).Descending})
	}
	if view.Projection = hengev1.Projection_PROJECTION_ALL; len(s.Selectors) > 0 {
		view.Projection = hengev1.Projection_PROJECTION_KEYS_ONLY
		for _, c := range selected {
			if !slices.Contains(key, c.Name) {
				view.Projection, view.Columns = hengev1.Projection_PROJECTION_COLUMNS, append(view.Columns, c.Name)
			}
		}
	}
	return nil
}

func selectedColumns(base *layout.Table, selectors []syntax.Selector) (selected []*layout.Column, _ error) {
	if len(selectors) == 0 {
		selected = base.Columns
	}
	for _, selector := range selectors {
		if selector.Term.Kind != syntax.Column || selector.Alias != "" {
			return nil, refusal.Invalid("Can only select columns by name, and without aliases, when defining a materialized view")
		}
		c := declared(base, selector.Term.Text)
		if c == nil {
			return nil, undefined(base, selector.Term.Text)
		}
		if !slices.Contains(selected, c) {
			selected = append(selected, c)
		}
	}
	if i := slices.IndexFunc(selected, func(c *layout.Column) bool { return c.Role == layout.Static }); i >= 0 {
		return nil, refusal.Invalid("Cannot include static column '%s' in a materialized view", selected[i].Name)
	}
	return selected, nil
}

// checkViewKey leaves the types of its columns to the core.
func checkViewKey(base *layout.Table, key []string, selected []*layout.Column, where []*syntax.Relation) error {
	if len(key) > 2*limits.ViewKeys {
		return refusal.Invalid("A materialized view has at most %d columns in its partition key, and as many clustering columns", limits.ViewKeys)
	}
	for i, name := range key {
		switch {
		case !slices.Contains(selected, declared(base, name)):
			return refusal.Invalid("Unknown column '%.255s' referenced in the PRIMARY KEY of the materialized view, which must select it", name)
		case slices.Contains(key[:i], name):
			return refusal.Invalid("Duplicate column '%s' in the PRIMARY KEY of the materialized view", name)
		case !restricts(where, name):
			return refusal.Invalid("Primary key column '%s' must be restricted with 'IS NOT NULL' or otherwise", name)
		}
	}
	for _, c := range base.Key() {
		if !slices.Contains(key, c.Name) {
			return refusal.Invalid("Cannot create a materialized view without primary key column %s from base table '%s'", c.Name, base.Name)
		}
	}
	if len(key) > len(base.Key())+1 {
		return refusal.Invalid("Cannot include more than one non-primary key column in materialized view primary key")
	}
	return nil
}

func restricts(where []*syntax.Relation, column string) bool {
	return slices.ContainsFunc(where, func(r *syntax.Relation) bool { return r.Column == column || slices.Contains(r.Columns, column) })
}

// orderedTwin returns the statement that makes an ordered table like a tunable one.
func orderedTwin(t *layout.Table) string {
	var columns, partition, clustering, order []string
	for _, c := range t.Columns {
		name := syntax.QuoteName(c.Name)
		column := name + " " + cqltype.Name(c.Type)
		switch {
		case c.Role == layout.PartitionKey:
			partition = append(partition, name)
		case c.Role == layout.Clustering && c.Descending:
			clustering, order = append(clustering, ", "+name), append(order, name+" DESC")
		case c.Role == layout.Clustering:
			clustering, order = append(clustering, ", "+name), append(order, name+" ASC")
		case c.Role == layout.Static:
			column += " STATIC"
		}
		columns = append(columns, column)
	}
	text := fmt.Sprintf("CREATE TABLE %s.%s (%s, PRIMARY KEY ((%s)%s)) WITH mode = 'ordered'", syntax.QuoteName(t.Keyspace), syntax.QuoteName(t.Name+"_ordered"),
		strings.Join(columns, ", "), strings.Join(partition, ", "), strings.Join(clustering, ""))
	if order != nil {
		text += " AND CLUSTERING ORDER BY (" + strings.Join(order, ", ") + ")"
	}
	if ttl := t.Stored.Definition.DefaultTtlSeconds; ttl > 0 {
		text += fmt.Sprintf(" AND default_time_to_live = %d", ttl)
	}
	return text
}
