package expression

import (
	"slices"
	"strings"

	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/pkg/value"
)

// Projection is sorted paths of which no two Clash. The nil Projection is the whole item.
type Projection []Path

// Project takes over some paths.
func Project(paths []Path) Projection {
	slices.SortFunc(paths, Path.Compare)
	return paths
}

// Projection compiles a ProjectionExpression, or else the names of AttributesToGet.
func (s *Scope) Projection(source *string, attributes []string) Projection {
	var paths []Path
	s.parse("ProjectionExpression", source, func(p *parser) {
		paths = list(p, p.path)
		if clash := Clash(paths); clash != "" {
			p.object("%s", clash)
		}
	})
	for i, name := range slices.Sorted(slices.Values(attributes)) {
		if paths = append(paths, Path{Name: name}); i > 0 && name == paths[len(paths)-2].Name {
			s.refuseParameter("Duplicate value in attribute name: %.255s", name)
		}
	}
	return Project(paths)
}

// Attributes names the top-level ones, each once.
func (p Projection) Attributes() (names []string) {
	for _, path := range p {
		names = append(names, path.Name)
	}
	return slices.Compact(names)
}

// Apply returns what the paths lead to in an item, within the maps and lists that hold it.
func (p Projection) Apply(item schema.Row) schema.Row {
	if p == nil || item == nil {
		return item
	}
	picked := schema.Row{}
	for _, field := range item {
		if paths := equalRun(p, func(path Path) int { return strings.Compare(path.Name, field.Name) }); len(paths) > 0 {
			if field.Value = pick(field.Value, paths, 0); field.Value != nil {
				picked = append(picked, field)
			}
		}
	}
	return picked
}

// pick returns the parts of v that paths lead to, all of which have led to v in so many steps.
func pick(v value.Value, paths []Path, depth int) value.Value {
	if len(paths[0].Steps) == depth {
		return v
	}
	within := func(step, element value.Value) value.Value {
		if rest := equalRun(paths, func(path Path) int { return value.Compare(path.Steps[depth], step) }); len(rest) > 0 {
			return pick(element, rest, depth+1)
		}
		return nil
	}
	var parts []value.Value
	kind := v.Kind()
	switch kind {
	case value.Map:
		for key, element := range v.Entries() {
			if part := within(key, element); part != nil {
				parts = append(parts, key, part)
			}
		}
	case value.List, value.Tuple:
		position := uint32(0)
		for element := range v.Elements() {
			if part := within(Position(position), element); part != nil {
				parts = append(parts, part)
			}
			position++
		}
	}
	if parts == nil {
		return nil
	}
	return value.Pack(kind, parts)
}

// equalRun returns the sorted paths of which order is 0.
func equalRun(paths []Path, order func(Path) int) []Path {
	first, _ := slices.BinarySearchFunc(paths, 0, func(path Path, _ int) int { return order(path) })
	end := first
	for end < len(paths) && order(paths[end]) == 0 {
		end++
	}
	return paths[first:end]
}
