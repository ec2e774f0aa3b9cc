package properties

import (
	"slices"
	"strings"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/cqltype"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/syntax"
)

// WhereOption has the WHERE of a view that CQL made.
const WhereOption = prefix + "where"

// ViewWhere returns a view's WHERE, without that word. What CQL cannot say of another door's view is written as a call,
// so that a statement with it is refused rather than makes a different view.
func ViewWhere(view *schema.Index) string {
	if text := view.Definition.Options[WhereOption]; syntax.IsWhere(text) {
		return text
	}
	var relations []string
	for _, column := range slices.Concat(view.Entries.Partition, view.Entries.Clustering) {
		relations = append(relations, syntax.QuoteName(column.Name)+" "+string(syntax.NotNull))
	}
	if view.Filter != nil {
		relations = append(relations, written(view.Filter))
	}
	return strings.Join(relations, " AND ")
}

var signs = map[clusterv1.Op]syntax.Comparison{
	clusterv1.Op_OP_AND: "AND", clusterv1.Op_OP_EQUAL: syntax.Equal, clusterv1.Op_OP_NOT_EQUAL: syntax.NotEqual, clusterv1.Op_OP_CONTAINS: syntax.Contains,
	clusterv1.Op_OP_LESS: syntax.Less, clusterv1.Op_OP_LESS_OR_EQUAL: syntax.LessOrEqual,
	clusterv1.Op_OP_GREATER: syntax.Greater, clusterv1.Op_OP_GREATER_OR_EQUAL: syntax.GreaterOrEqual,
}

func written(e *clusterv1.Expression) string {
	args := make([]string, len(e.Args))
	for i, arg := range e.Args {
		args[i] = written(arg)
	}
	switch {
	case e.Op == clusterv1.Op_OP_COLUMN:
		return syntax.QuoteName(e.Column)
	case e.Op == clusterv1.Op_OP_VALUE:
		return literal(e.Value)
	case e.Op == clusterv1.Op_OP_EXISTS:
		return args[0] + " " + string(syntax.NotNull)
	case e.Op == clusterv1.Op_OP_IN:
		return args[0] + " IN (" + strings.Join(args[1:], ", ") + ")"
	case signs[e.Op] != "":
		return strings.Join(args, " "+string(signs[e.Op])+" ")
	default:
		return strings.TrimPrefix(e.Op.String(), "OP_") + "(" + strings.Join(args, ", ") + ")"
	}
}

func literal(v value.Value) string {
	switch {
	case cqltype.IsNull(v):
		return "NULL"
	case v.Kind().Nested():
		return "from_json(" + syntax.QuoteText(string(cqltype.AppendJSON(nil, value.Type{}, v))) + ")"
	case slices.Contains([]value.Kind{value.Text, value.Inet, value.Date, value.Time, value.Timestamp}, v.Kind()):
		return syntax.QuoteText(cqltype.Format(v))
	default:
		return cqltype.Format(v)
	}
}
