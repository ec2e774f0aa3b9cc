package partiql

import (
	"strings"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/dynamojson"
	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/expression"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/refusal"
)

var typeNames = map[string]dynamojson.Type{
	"NULL": dynamojson.Null, "BOOL": dynamojson.Bool, "BOOLEAN": dynamojson.Bool, "BLOB": dynamojson.Binary, "STRING": dynamojson.String,
	"NUMERIC": dynamojson.Number, "STRUCT": dynamojson.Map, "TUPLE": dynamojson.Map, "LIST": dynamojson.List,
}

// typeTest reads what follows IS. What is missing has no type, so it is not NULL either.
func (p *parser) typeTest(operand tree) tree {
	if p.accept("MISSING") {
		return expression.Not(expression.Exists(operand))
	}
	of, ok := typeNames[strings.ToUpper(p.next().text)]
	if !ok || p.next().kind != word {
		p.unexpected("MISSING, NULL, BOOLEAN, BLOB, STRING, NUMERIC, STRUCT, TUPLE or LIST")
	}
	p.take()
	return expression.HasType(operand, of)
}

// equality also compares a condition with TRUE or FALSE.
func (p *parser) equality(op clusterv1.Op, left term, right tree) tree {
	switch v := value.Value(right.Value); {
	case !left.isCondition || v.Kind() != value.Boolean:
		return expression.Compare(op, p.asOperand(left), right)
	case v.True() == (op == clusterv1.Op_OP_EQUAL):
		return left.tree
	default:
		return expression.Not(left.tree)
	}
}

// ordering refuses values that have no order.
func (p *parser) ordering(name string, op clusterv1.Op, operands ...tree) tree {
	for _, operand := range operands {
		if operand.Value != nil && !dynamojson.TypeOf(operand.Value).Scalar() {
			p.fail(refusal.Invalid("Incorrect operand type for operator or function; operator or function: %s, operand type: %s", name, dynamojson.TypeOf(operand.Value)))
		}
	}
	return expression.Compare(op, operands...)
}
