package partiql

import (
	"cmp"
	"slices"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/dynamojson"
	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/expression"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/keyschema"
)

// narrow turns queries of whole partitions into those of what the WHERE allows there, which only spares work. Each
// sort key that it names gets a query of its own, unless those would be too many.
func (p *Plan) narrow(where tree, keys keyschema.Schema) {
	var apart, together [][]expression.KeyCondition
	for _, partition := range p.Queries {
		query := slices.Concat(partition, boundsOf(within(where, partition), keys))
		prefix, last := slices.Clip(query[:len(query)-1]), query[len(query)-1]
		if last.Op != clusterv1.Op_OP_IN {
			apart, together = append(apart, query), append(together, query)
			continue
		}
		together = append(together, append(prefix, between(last.Name, last.Values[0], last.Values[len(last.Values)-1])))
		if !p.Forward {
			slices.Reverse(last.Values)
		}
		for _, v := range last.Values[:min(len(last.Values), maxQueries+1)] {
			apart = append(apart, append(prefix, equal(last.Name, v)))
		}
	}
	if p.Queries = apart; len(apart) > maxQueries {
		p.Queries = together
	}
}

// within returns a WHERE without the alternatives that are about other partitions.
func within(where tree, partition []expression.KeyCondition) tree {
	elsewhere := func(alternative tree) bool {
		return slices.ContainsFunc(partition, func(key expression.KeyCondition) bool {
			values := pinned(alternative, key.Name)
			_, found := slices.BinarySearchFunc(values, key.Values[0], value.Compare)
			return values != nil && !found
		})
	}
	conjuncts := slices.Clone(expression.Conjuncts(where))
	for i, conjunct := range conjuncts {
		if conjunct.Op == clusterv1.Op_OP_OR {
			conjuncts[i] = cmp.Or(expression.Join(clusterv1.Op_OP_OR, slices.DeleteFunc(slices.Clone(conjunct.Args), elsewhere)...), conjunct)
		}
	}
	return expression.Join(clusterv1.Op_OP_AND, conjuncts...)
}

// boundsOf returns conditions on the sort key that a condition implies. The last may be an IN, of sorted values.
func boundsOf(where tree, keys keyschema.Schema) (bounds []expression.KeyCondition) {
	for _, column := range keys.Sort {
		unusable := func(v value.Value) bool { return dynamojson.TypeOf(v) != keyschema.TypeOf(column) || v.Size() == 0 }
		if values := pinned(where, column.Name); values != nil && !slices.ContainsFunc(values, unusable) {
			if len(values) > 1 {
				return append(bounds, expression.KeyCondition{Name: column.Name, Op: clusterv1.Op_OP_IN, Values: values})
			}
			bounds = append(bounds, equal(column.Name, values[0]))
			continue
		}
		var lower, upper *expression.KeyCondition
		for _, conjunct := range expression.Conjuncts(where) {
			switch c, ok := expression.AsKeyCondition(conjunct); {
			case !ok || c.Name != column.Name || slices.ContainsFunc(c.Values, unusable):
			case c.Op == clusterv1.Op_OP_BETWEEN, c.Op == clusterv1.Op_OP_BEGINS_WITH && keyschema.TypeOf(column) != dynamojson.Number:
				return append(bounds, c)
			case c.Op == clusterv1.Op_OP_GREATER, c.Op == clusterv1.Op_OP_GREATER_OR_EQUAL:
				lower = &c
			case c.Op == clusterv1.Op_OP_LESS, c.Op == clusterv1.Op_OP_LESS_OR_EQUAL:
				upper = &c
			}
		}
		switch {
		case lower != nil && upper != nil:
			return append(bounds, between(column.Name, lower.Values[0], upper.Values[0]))
		case lower != nil || upper != nil:
			return append(bounds, *cmp.Or(lower, upper))
		}
		break
	}
	return bounds
}

func between(name string, lower, upper value.Value) expression.KeyCondition {
	return expression.KeyCondition{Name: name, Op: clusterv1.Op_OP_BETWEEN, Values: []value.Value{lower, upper}}
}
