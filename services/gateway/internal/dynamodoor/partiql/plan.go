package partiql

import (
	"slices"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/dynamojson"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/expression"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/keyschema"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/refusal"
)

// maxQueries bounds those that a SELECT is made of.
const maxQueries = 50

// Key returns that of the one item which the statement is for, and whether its WHERE says no more than that.
func (s *Statement) Key(keys keyschema.Schema) (key schema.Row, alone bool, err error) {
	for _, column := range keys.Columns() {
		values := pinned(s.Where, column.Name)
		if len(values) != 1 {
			return nil, false, refusal.Invalid("Where clause does not contain a mandatory equality on all key attributes")
		}
		key = append(key, schema.Field{Name: column.Name, Value: values[0]})
	}
	conjuncts := expression.Conjuncts(s.Where)
	return key, len(conjuncts) == len(key) && !slices.ContainsFunc(conjuncts, func(c tree) bool { return c.Op != clusterv1.Op_OP_EQUAL }), nil
}

// pinned returns the values, in order, of which an attribute must have one for a condition to be true. It returns
// none if the condition does not say.
func pinned(condition tree, name string) (values []value.Value) {
	switch condition.GetOp() {
	case clusterv1.Op_OP_AND:
		for _, part := range condition.Args {
			if some := pinned(part, name); some != nil && (values == nil || len(some) < len(values)) {
				values = some
			}
		}
	case clusterv1.Op_OP_OR:
		for _, part := range condition.Args {
			some := pinned(part, name)
			if values = append(values, some...); some == nil {
				return nil
			}
		}
	case clusterv1.Op_OP_EQUAL, clusterv1.Op_OP_IN:
		if key, ok := expression.AsKeyCondition(condition); ok && key.Name == name {
			values = key.Values
		}
	}
	slices.SortFunc(values, value.Compare)
	return slices.CompactFunc(values, value.Equal)
}

// Plan is where a SELECT looks. Its whole WHERE is still the filter.
type Plan struct {
	// Queries has the key conditions of each query, in order. Without any, the SELECT is a scan.
	Queries [][]expression.KeyCondition
	Forward bool
}

// Plan takes the schema of the statement's table or index.
func (s *Statement) Plan(keys keyschema.Schema) (Plan, error) {
	partitions, err := s.partitions(keys)
	if err != nil {
		return Plan{}, err
	}
	plan := Plan{Queries: partitions, Forward: true}
	if err := s.applyOrder(&plan, keys); err != nil {
		return Plan{}, err
	}
	plan.narrow(s.Where, keys)
	return plan, nil
}

func (s *Statement) partitions(keys keyschema.Schema) ([][]expression.KeyCondition, error) {
	partitions := [][]expression.KeyCondition{nil}
	for _, column := range keys.Partition {
		var longer [][]expression.KeyCondition
		values := pinned(s.Where, column.Name)
		if len(values)*len(partitions) > maxQueries {
			return nil, refusal.Invalid("Too many decomposed read operations for a given query; a SELECT names at most %d partition keys", maxQueries)
		}
		for _, partition := range partitions {
			for _, v := range values {
				if dynamojson.TypeOf(v) != keyschema.TypeOf(column) {
					return nil, refusal.Invalid("Key attribute's data type should match its data type in table's schema: key = %s", column.Name)
				}
				longer = append(longer, append(slices.Clip(partition), equal(column.Name, v)))
			}
		}
		partitions = longer
	}
	return partitions, nil
}

func equal(name string, v value.Value) expression.KeyCondition {
	return expression.KeyCondition{Name: name, Op: clusterv1.Op_OP_EQUAL, Values: []value.Value{v}}
}

// applyOrder takes the partition key, the sort key, or both in that order.
func (s *Statement) applyOrder(plan *Plan, keys keyschema.Schema) error {
	order := s.order
	switch {
	case order == nil:
		return nil
	case plan.Queries == nil:
		return refusal.Invalid("Must have at least one non-optional hash key condition in WHERE clause when using ORDER BY clause.")
	case order[0].name == keys.Partition[0].Name:
		if order[0].descending {
			slices.Reverse(plan.Queries)
		}
		order = order[1:]
	case len(plan.Queries) > 1:
		return refusal.Invalid("Must have hash key in ORDER BY clause when more than one hash key condition specified in WHERE clause.")
	}
	if len(order) > 0 && len(keys.Partition) > 1 && len(plan.Queries) > 1 {
		return refusal.Invalid("ORDER BY a sort key needs one value for each attribute of a partition key that has several")
	}
	for i, by := range order {
		if i >= len(keys.Sort) || by.name != keys.Sort[i].Name || by.descending != order[0].descending {
			return refusal.Invalid("Variable reference %.255s in ORDER BY clause must be part of the primary key, in its order and in one direction", by.name)
		}
		plan.Forward = !by.descending
	}
	return nil
}
