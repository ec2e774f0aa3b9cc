package expression

import (
	"slices"
	"strings"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/dynamojson"
	"github.com/hengedb/henge/pkg/expr"
)

// Update is the changes to one item.
type Update struct {
	Changes []*clusterv1.Change
	// Paths has one for each change.
	Paths []Path
}

// Add adds a change. A REMOVE has no operand.
func (u *Update) Add(action hengev1.Action, path Path, operand Tree) {
	change := &clusterv1.Change{Column: path.Name, Action: action, Operand: operand, Strict: true}
	for _, step := range path.Steps {
		change.Path = append(change.Path, step)
	}
	u.Changes, u.Paths = append(u.Changes, change), append(u.Paths, path)
}

// Touched returns the paths that the update names. As on AWS, a position in a list is taken literally even in the
// new item, where another element may have moved into it.
func (u *Update) Touched() Projection { return Project(slices.Clone(u.Paths)) }

var sections = map[string]hengev1.Action{
	"SET": hengev1.Action_ACTION_SET, "REMOVE": hengev1.Action_ACTION_REMOVE, "ADD": hengev1.Action_ACTION_ADD, "DELETE": hengev1.Action_ACTION_DISCARD,
}

// Update compiles an UpdateExpression. Without one, it has no changes.
func (s *Scope) Update(source *string) (u Update) {
	s.parse("UpdateExpression", source, func(p *parser) {
		for seen := []string{}; len(seen) == 0 || p.next().kind != end; {
			section := strings.ToUpper(p.next().text)
			if _, ok := sections[section]; !ok || p.next().kind != word {
				p.unexpected()
				return
			}
			if p.take(); slices.Contains(seen, section) {
				p.object(`The "%s" section can only be used once in an update expression;`, section)
			}
			for more := true; more; more = p.accept(",") {
				path := p.path()
				u.Add(sections[section], path, p.operandOf(section))
			}
			seen = append(seen, section)
		}
		if clash := Clash(u.Paths); clash != "" {
			p.object("%s", clash)
		}
	})
	return u
}

var longTypeNames = map[dynamojson.Type]string{
	dynamojson.String: "STRING", dynamojson.Number: "NUMBER", dynamojson.Binary: "BINARY", dynamojson.Bool: "BOOLEAN",
	dynamojson.Null: "NULL", dynamojson.List: "LIST", dynamojson.Map: "MAP",
}

func (p *parser) operandOf(section string) Tree {
	switch section {
	case "REMOVE":
		return nil
	case "SET":
		p.expect("=")
		return p.sum().tree
	}
	v := p.value()
	if of := dynamojson.TypeOf(v); !of.Set() && (section == "DELETE" || of != dynamojson.Number) {
		p.object("Incorrect operand type for operator or function; operator: %s, operand type: %s, typeSet: ALLOWED_FOR_%[1]s_OPERAND", section, longTypeNames[of])
	}
	return expr.Literal(v)
}

// Arithmetic has the operators of a sum.
var Arithmetic = map[string]clusterv1.Op{"+": clusterv1.Op_OP_ADD, "-": clusterv1.Op_OP_SUBTRACT}

func (p *parser) sum() term {
	left := p.primary(p.sum, updateFunctions)
	op, ok := Arithmetic[p.next().text]
	if !ok {
		return left
	}
	name := p.take().text
	p.operator(name)
	operands := []Tree{left.tree, p.primary(p.sum, updateFunctions).tree}
	p.checkTypes(name, operands, func(of dynamojson.Type) bool { return of == dynamojson.Number })
	return term{tree: expr.Apply(op, operands...)}
}
