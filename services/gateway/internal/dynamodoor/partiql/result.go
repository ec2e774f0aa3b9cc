package partiql

import (
	"slices"

	"github.com/hengedb/henge/pkg/expr"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/expression"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/refusal"
)

// Attributes names the top-level ones that a SELECT needs, or none for all.
func (s *Statement) Attributes() []string {
	return expression.Project(slices.Clone(s.Paths)).Attributes()
}

// Labels names what Selected returns, and is nil for SELECT *.
func (s *Statement) Labels() []string { return s.labels }

// Selected returns what a SELECT makes of an item, which may be nil.
func (s *Statement) Selected(item schema.Row) schema.Row {
	if s.Paths == nil || item == nil {
		return item
	}
	selected := schema.Row{}
	for i, path := range s.Paths {
		v := item.Get(path.Name)
		for _, step := range path.Steps {
			v = expr.Element(v, step)
		}
		if v != nil {
			selected = append(selected, schema.Field{Name: s.labels[i], Value: v})
		}
	}
	return selected
}

// label names each path by its last field, and any positions after that.
func (p *parser) label(s *Statement) {
	for _, path := range s.Paths {
		label := path.Name
		for _, step := range path.Steps {
			if step.Kind() == value.Text {
				label = string(step.Bytes())
			} else {
				label += "[" + step.String() + "]"
			}
		}
		if slices.Contains(s.labels, label) {
			p.fail(refusal.Invalid("Duplicate identifiers in select clause: %.255s", label))
		}
		s.labels = append(s.labels, label)
	}
	if clash := expression.Clash(s.Paths); clash != "" {
		p.fail(refusal.Invalid("%s", clash))
	}
}
