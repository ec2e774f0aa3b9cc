package term

import (
	"cmp"

	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/cqltype"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/refusal"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/syntax"
)

func addCollections(l *library) {
	l.generics["map_keys"], l.generics["map_values"] = halfOfMap(value.Set, 0), halfOfMap(value.List, 1)
	l.generics["collection_count"] = func(c *Compiler, args []*syntax.Term, _ *value.Type) (*function, error) {
		t, err := c.argumentType(args, 1, 1)
		if err == nil && !t.Collection() {
			err = refusal.Invalid("collection_count() takes a list, set or map, not %s", cqltype.Name(t))
		}
		return &function{params: []value.Type{t}, returns: cqltype.Int, compute: func(_ *Scope, args []value.Value) (value.Value, error) {
			return value.NewInteger(value.Int, int64(args[0].Len()))
		}}, err
	}
	for name := range totals {
		l.generics["collection_"+name] = totalOfElements(name)
	}
}

func halfOfMap(kind value.Kind, half int) generic {
	return func(c *Compiler, args []*syntax.Term, _ *value.Type) (*function, error) {
		t, err := c.argumentType(args, 1, 1)
		if err != nil || t.Kind != value.Map {
			return nil, cmp.Or(err, refusal.Invalid("the function takes a map, not %s", cqltype.Name(t)))
		}
		return &function{params: []value.Type{t}, returns: cqltype.Of(kind, t.Elements[half]), compute: func(_ *Scope, args []value.Value) (value.Value, error) {
			var elements []value.Value
			for key, element := range args[0].Entries() {
				elements = append(elements, [2]value.Value{key, element}[half])
			}
			return value.Pack(kind, elements), nil
		}}, nil
	}
}

func totalOfElements(name string) generic {
	return func(c *Compiler, args []*syntax.Term, _ *value.Type) (*function, error) {
		t, err := c.argumentType(args, 1, 1)
		if err != nil || !t.Collection() || t.Kind == value.Map || totals[name](t.Elements[0]) == nil {
			return nil, cmp.Or(err, refusal.Invalid("collection_%s() cannot take %s", name, cqltype.Name(t)))
		}
		return &function{params: []value.Type{t}, returns: t.Elements[0], compute: func(_ *Scope, args []value.Value) (value.Value, error) {
			total := totals[name](t.Elements[0])()
			for element := range args[0].Elements() {
				if cqltype.IsNull(element) {
					continue
				}
				if err := total.Add(element); err != nil {
					return nil, err
				}
			}
			return total.Result()
		}}, nil
	}
}
