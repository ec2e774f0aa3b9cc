package syntax

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/hengedb/henge/cmd/henge/internal/rowjson"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/value"
)

// FormatCondition undoes ParseCondition. One that came through the API may say more than this syntax can, such
// as the kind of a value in an undeclared attribute: then the text is only for people.
func FormatCondition(condition *hengev1.Condition) string {
	switch kind := condition.GetKind().(type) {
	case *hengev1.Condition_All:
		return join(kind.All.GetConditions(), " AND ", formatTerm)
	case *hengev1.Condition_Any:
		return join(kind.Any.GetConditions(), " OR ", formatTerm)
	case *hengev1.Condition_Negation:
		return "NOT " + formatTerm(kind.Negation)
	default:
		return formatComparison(condition.GetComparison())
	}
}

func formatTerm(condition *hengev1.Condition) string {
	if condition.GetAll() != nil || condition.GetAny() != nil {
		return "(" + FormatCondition(condition) + ")"
	}
	return FormatCondition(condition)
}

// operatorForms take the right operands.
var operatorForms = map[hengev1.Operator]string{
	hengev1.Operator_OPERATOR_EQUAL:            "= %s",
	hengev1.Operator_OPERATOR_NOT_EQUAL:        "!= %s",
	hengev1.Operator_OPERATOR_LESS:             "< %s",
	hengev1.Operator_OPERATOR_LESS_OR_EQUAL:    "<= %s",
	hengev1.Operator_OPERATOR_GREATER:          "> %s",
	hengev1.Operator_OPERATOR_GREATER_OR_EQUAL: ">= %s",
	hengev1.Operator_OPERATOR_BETWEEN:          "BETWEEN %s",
	hengev1.Operator_OPERATOR_IN:               "IN (%s)",
	hengev1.Operator_OPERATOR_EXISTS:           "EXISTS%s",
	hengev1.Operator_OPERATOR_BEGINS_WITH:      "BEGINS WITH %s",
	hengev1.Operator_OPERATOR_CONTAINS:         "CONTAINS %s",
}

func formatComparison(c *hengev1.Comparison) string {
	separator := ", "
	if c.GetOperator() == hengev1.Operator_OPERATOR_BETWEEN {
		separator = " AND "
	}
	right := join(c.GetRight(), separator, func(o *hengev1.Operand) string {
		// There a bare word is taken for text that has lost its quotes.
		if path := o.GetPath(); path != nil && len(path.GetSteps()) == 0 {
			return quote(path.GetColumn(), "`")
		}
		return formatOperand(o)
	})
	return formatOperand(c.GetLeft()) + " " + fmt.Sprintf(operatorForms[c.GetOperator()], right)
}

func formatOperand(o *hengev1.Operand) string {
	switch kind := o.GetKind().(type) {
	case *hengev1.Operand_Path:
		return formatName(kind.Path.GetColumn()) + join(kind.Path.GetSteps(), "", formatStep)
	case *hengev1.Operand_Computed:
		return formatComputed(kind.Computed)
	}
	v, err := value.FromProto(o.GetValue())
	switch {
	case err != nil:
		return "?"
	case v.Kind() == value.Set:
		return "set(" + formatElements(v) + ")"
	default:
		return formatLiteral(v)
	}
}

func formatComputed(c *hengev1.Computed) string {
	operands := c.GetOperands()
	for sign, function := range signs {
		if function != c.GetFunction() || len(operands) != 2 {
			continue
		}
		second := formatOperand(operands[1])
		if isSum(operand{function: operands[1].GetComputed().GetFunction()}) {
			second = "(" + second + ")"
		}
		return formatOperand(operands[0]) + " " + sign + " " + second
	}
	return strings.ToLower(strings.TrimPrefix(c.GetFunction().String(), "FUNCTION_")) + "(" + join(operands, ", ", formatOperand) + ")"
}

func formatStep(step *hengev1.Step) string {
	if field, byField := step.GetKind().(*hengev1.Step_Field); byField {
		return "." + formatName(field.Field)
	}
	return fmt.Sprintf("[%d]", step.GetIndex())
}

var (
	plainName = regexp.MustCompile(`^[\pL_][\pL\pM\pN_]*$`)
	keyword   = regexp.MustCompile(`(?i)^(not|true|false|null)$`)
)

func formatName(name string) string {
	if plainName.MatchString(name) && !keyword.MatchString(name) {
		return name
	}
	return quote(name, "`")
}

func formatLiteral(v value.Value) string {
	switch kind := v.Kind(); {
	case kind == value.Map:
		var entries []string
		for key, element := range v.Entries() {
			entries = append(entries, quote(rowjson.Text(key), "'")+": "+formatLiteral(element))
		}
		return "{" + strings.Join(entries, ", ") + "}"
	case kind.Nested():
		return "[" + formatElements(v) + "]"
	case kind == value.Null, kind == value.Boolean, kind.Numeric() && rowjson.IsNumber(v.String()):
		return v.String()
	default:
		return quote(v.String(), "'")
	}
}

func formatElements(v value.Value) string {
	var elements []string
	for element := range v.Elements() {
		elements = append(elements, formatLiteral(element))
	}
	return strings.Join(elements, ", ")
}

func quote(text, mark string) string { return mark + strings.ReplaceAll(text, mark, mark+mark) + mark }

func join[T any](items []T, separator string, format func(T) string) string {
	parts := make([]string, len(items))
	for i, item := range items {
		parts[i] = format(item)
	}
	return strings.Join(parts, separator)
}
