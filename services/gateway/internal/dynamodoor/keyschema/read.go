package keyschema

import (
	"slices"
	"strings"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/dynamojson"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/services/gateway/internal/core"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/expression"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/refusal"
)

var errUnsupported = refusal.Invalid("Query key condition not supported")

// Locate makes a read that of one partition. The conditions must fix the partition key and any leading attributes
// of the sort key, and may bound the next.
func (s Schema) Locate(read *core.Read, conditions []expression.KeyCondition, forward bool) error {
	read.Extent, read.Key, read.Range = core.OnePartition, nil, nil
	descending := s.rows().Definition.ClusteringKey
	read.Reverse = len(descending) > 0 && forward == descending[0].Descending

	used, given := 0, schema.Row{}
	for position, column := range s.Columns() {
		i := slices.IndexFunc(conditions, func(c expression.KeyCondition) bool { return c.Name == column.Name })
		if i < 0 && (position < len(s.Partition) || used < len(conditions)) {
			return refusal.Invalid("Query condition missed key schema element: %s", column.Name)
		} else if i < 0 {
			break
		}
		condition := conditions[i]
		for _, v := range condition.Values {
			if dynamojson.TypeOf(v) != TypeOf(column) {
				return refusal.Parameter("Condition parameter type does not match schema type")
			}
		}
		used++
		field := schema.Field{Name: column.Name, Value: condition.Values[0]}
		if given = append(given, field); condition.Op == clusterv1.Op_OP_EQUAL {
			read.Key = append(read.Key, field)
			continue
		}
		if read.Range = rangeOf(condition); position < len(s.Partition) {
			return errUnsupported
		}
		break
	}
	if used < len(conditions) {
		return errUnsupported
	}
	return Schema{Partition: s.Partition, Sort: s.Sort}.checkValues(given)
}

func rangeOf(c expression.KeyCondition) *clusterv1.KeyRange {
	switch first := c.Values[0]; c.Op {
	case clusterv1.Op_OP_BEGINS_WITH:
		return &clusterv1.KeyRange{BeginsWith: first}
	case clusterv1.Op_OP_BETWEEN:
		return &clusterv1.KeyRange{Lower: first, Upper: c.Values[1]}
	case clusterv1.Op_OP_LESS, clusterv1.Op_OP_LESS_OR_EQUAL:
		return &clusterv1.KeyRange{Upper: first, UpperExclusive: c.Op == clusterv1.Op_OP_LESS}
	default:
		return &clusterv1.KeyRange{Lower: first, LowerExclusive: c.Op == clusterv1.Op_OP_GREATER}
	}
}

// CheckRead applies the rules of an index to a read that has been located. A local index fetches what it does not
// hold from its table, and a global one never does.
func (s Schema) CheckRead(read *core.Read) error {
	if read.IndexAlone = s.Global(); !s.Global() {
		return nil
	}
	name, unprojected, unfiltered := s.Index.Name(), s.lacking(read.Columns), s.lacking(schema.ColumnsIn(read.Filter))
	switch {
	case read.Consistency != hengev1.Consistency_CONSISTENCY_ONE:
		return refusal.Invalid("Consistent reads are not supported on global secondary indexes")
	case s.Index.Building():
		return refusal.Invalid("Cannot read from backfilling global secondary index: %s", name)
	case read.WholeRows && s.Index.Definition.Projection != hengev1.Projection_PROJECTION_ALL:
		return refusal.Parameter("Select type ALL_ATTRIBUTES is not supported for global secondary index %s because its projection type is not ALL", name)
	case unprojected != "":
		return refusal.Parameter("Global secondary index %s does not project [%.4096s]", name, unprojected)
	case unfiltered != "" && read.Extent == core.OnePartition:
		return refusal.Parameter("Secondary index %s does not project one or more filter attributes: [%.4096s]", name, unfiltered)
	default:
		return nil
	}
}

// lacking lists the attributes that the index does not hold.
func (s Schema) lacking(names []string) string {
	names = slices.DeleteFunc(slices.Sorted(slices.Values(names)), func(name string) bool {
		column, err := s.Index.Entries.Column(name)
		return err != nil || s.Index.Holds(column)
	})
	return strings.Join(slices.Compact(names), ", ")
}
