package expression

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/expr"
	"github.com/hengedb/henge/pkg/value"
)

// Path is an attribute, or something nested in it.
type Path struct {
	Name  string
	Steps []value.Value
}

// Field returns the step to a map's entry. The name must be UTF-8.
func Field(name string) value.Value {
	step, _ := value.NewText(name)
	return step
}

// Position returns the step to a list's element.
func Position(position uint32) value.Value {
	step, _ := value.NewInteger(value.Bigint, int64(position)) // It is in range.
	return step
}

// Operand returns what the path leads to.
func (p Path) Operand() *clusterv1.Expression {
	operand := expr.Column(p.Name)
	for _, step := range p.Steps {
		operand = expr.Apply(clusterv1.Op_OP_ELEMENT, operand, expr.Literal(step))
	}
	return operand
}

// String is as DynamoDB's messages have it.
func (p Path) String() string {
	parts := []string{fmt.Sprintf("%.255s", p.Name)}
	for _, step := range p.Steps {
		if step.Kind() == value.Text {
			parts = append(parts, fmt.Sprintf("%.255s", step.Bytes()))
		} else {
			parts = append(parts, "["+step.String()+"]")
		}
	}
	return "[" + strings.Join(parts, ", ") + "]"
}

// Compare sorts a path before those within it, and a list's elements by position.
func (p Path) Compare(other Path) int {
	if order := strings.Compare(p.Name, other.Name); order != 0 {
		return order
	}
	return slices.CompareFunc(p.Steps, other.Steps, value.Compare)
}

// Clash says why some two of the paths cannot be in one expression, or returns "".
func Clash(paths []Path) string {
	order := make([]int, len(paths))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return paths[a].Compare(paths[b]) })
	for i := 1; i < len(order); i++ {
		one, two := paths[min(order[i-1], order[i])], paths[max(order[i-1], order[i])]
		if how := clash(one, two); how != "" {
			return fmt.Sprintf("Two document paths %s with each other; must remove or rewrite one of these paths; path one: %s, path two: %s", how, one, two)
		}
	}
	return ""
}

func clash(a, b Path) string {
	if a.Name != b.Name {
		return ""
	}
	for i := range min(len(a.Steps), len(b.Steps)) {
		if a.Steps[i].Kind() != b.Steps[i].Kind() {
			return "conflict"
		}
		if !value.Equal(a.Steps[i], b.Steps[i]) {
			return ""
		}
	}
	return "overlap"
}
