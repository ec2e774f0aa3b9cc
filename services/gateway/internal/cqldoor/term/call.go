package term

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/cqltype"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/refusal"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/syntax"
)

// function is one overload.
type function struct {
	params  []value.Type
	returns value.Type
	// compute is not called with a null, which gives null, unless takesNull is set.
	compute   func(s *Scope, args []value.Value) (value.Value, error)
	takesNull bool
	// aggregate takes the place of compute.
	aggregate func() Total
}

// generic makes the overload of a function for a call's arguments, and for the type that takes its result, which may be nil.
type generic func(c *Compiler, args []*syntax.Term, to *value.Type) (*function, error)

// library has the built-in functions by name, each either as its overloads or as a generic. Operators go by their signs.
type library struct {
	overloads map[string][]*function
	generics  map[string]generic
}

func (l *library) add(name string, returns value.Type, compute func(*Scope, []value.Value) (value.Value, error), params ...value.Type) {
	l.overloads[name] = append(l.overloads[name], &function{params: params, returns: returns, compute: compute})
}

// unary adds a function of one argument that cannot fail.
func (l *library) unary(name string, returns, param value.Type, compute func(value.Value) value.Value) {
	l.add(name, returns, func(_ *Scope, args []value.Value) (value.Value, error) { return compute(args[0]), nil }, param)
}

// alsoRunTogether gives functions the names that they had before Cassandra 5, as todate for to_date.
func (l *library) alsoRunTogether(names ...string) {
	for _, name := range names {
		if old := strings.ReplaceAll(name, "_", ""); l.generics[name] != nil {
			l.generics[old] = l.generics[name]
		} else {
			l.overloads[old] = l.overloads[name]
		}
	}
}

var (
	builtins     library
	builtinsOnce sync.Once
)

func builtin() *library {
	builtinsOnce.Do(func() {
		builtins = library{map[string][]*function{}, map[string]generic{}}
		for _, add := range []func(*library){addArithmetic, addMath, addCasts, addClocks, addCalendar, addConversions, addAggregates, addCollections, addMasks} {
			add(&builtins)
		}
	})
	return &builtins
}

// maxOverloads bounds the work of choosing them, which each call in a statement does for a few types.
const maxOverloads = 10 * limits.ConditionTerms

type callSite struct {
	call *syntax.Term
	// The rest says which type takes its result, if any. A nested one is known by where its elements are, however large it is.
	kind           value.Kind
	ascii, counter bool
	elements       *value.Type
}

type overload struct {
	function *function
	err      error
}

// overload chooses each once, or nested calls would take exponential time.
func (c *Compiler) overload(t *syntax.Term, to *value.Type) (*function, error) {
	site := callSite{call: t}
	if to != nil {
		if site.kind, site.ascii, site.counter = to.Kind, to.ASCII, to.Counter; to.Elements != nil {
			site.elements = &to.Elements[0]
		}
	}
	chosen, known := c.overloads[site]
	if !known {
		if len(c.overloads) > maxOverloads {
			return nil, refusal.Invalid("the statement has too many calls and operators")
		}
		if chosen.function, chosen.err = c.choose(t, to); c.overloads == nil {
			c.overloads = map[callSite]overload{}
		}
		c.overloads[site] = chosen
	}
	return chosen.function, chosen.err
}

func (c *Compiler) choose(t *syntax.Term, to *value.Type) (*function, error) {
	name := t.Text
	switch t.Kind {
	case syntax.CountRows:
		return countRows, nil
	case syntax.Cast:
		target, _ := cqltype.Resolve(t.Type, nil) // It is native.
		if own, known := c.typeOf(t.Args[0], false); known && cqltype.Same(own, target) {
			return identity(target), nil
		}
		name = castTo(target)
	}
	if t.Keyspace != "" && t.Keyspace != "system" {
		name = ""
	}
	if instantiate := builtin().generics[name]; instantiate != nil {
		return instantiate(c, t.Args, to)
	}
	all := builtin().overloads[name]
	if all == nil && t.Kind != syntax.Cast {
		return nil, refusal.Invalid("Unknown function %.200s; Henge has no user-defined functions", c.Name(t))
	}

	var candidates []*function
	for _, f := range all {
		if len(f.params) != len(t.Args) || to != nil && !cqltype.Takes(*to, f.returns) {
			continue
		}
		worst := exact
		for i := 0; i < len(t.Args) && worst != unfit; i++ {
			worst = min(worst, c.fit(t.Args[i], f.params[i]))
		}
		if worst == exact {
			return f, nil
		}
		if worst == loose {
			candidates = append(candidates, f)
		}
	}
	if len(candidates) > 1 && t.Kind == syntax.Operator && len(t.Args) == 2 && to != nil && !t.Has(syntax.Marker) {
		if i := slices.IndexFunc(candidates, func(f *function) bool { return cqltype.Same(f.params[0], *to) && cqltype.Same(f.params[1], *to) }); i >= 0 {
			return candidates[i], nil
		}
	}
	switch len(candidates) {
	case 0:
		return nil, c.mismatch(t)
	case 1:
		return candidates[0], nil
	default:
		return nil, refusal.Invalid("Ambiguous call %.200s: use a type hint to disambiguate, as in (int) ?", c.Name(t))
	}
}

// mismatch blames an argument that is wrong in itself, if there is one.
func (c *Compiler) mismatch(t *syntax.Term) error {
	for _, arg := range t.Args {
		var err error
		if arg.Kind == syntax.Column {
			_, err = c.Table.Column(arg.Text)
		} else if c.selecting && (arg.Kind == syntax.Call || arg.Kind == syntax.Operator) {
			_, err = c.overload(arg, nil)
		}
		if err != nil {
			return err
		}
	}
	return refusal.Invalid("Invalid call %.200s: none of its type signatures match", c.Name(t))
}

func identity(t value.Type) *function {
	return &function{params: []value.Type{t}, returns: t, compute: func(_ *Scope, args []value.Value) (value.Value, error) { return args[0], nil }}
}

func (c *Compiler) call(t *syntax.Term, to *Receiver) (*Term, error) {
	var wanted *value.Type
	if to != nil && !c.selecting {
		wanted = &to.Type
	}
	f, err := c.overload(t, wanted)
	if err != nil {
		return nil, err
	}
	if f.aggregate != nil {
		if !c.selecting || c.aggregating {
			return nil, refusal.Invalid("an aggregate such as %.200s can only be selected, and not within another", c.Name(t))
		}
		c.aggregating = true
		defer func() { c.aggregating = false }()
	}
	args := make([]*Term, len(t.Args))
	for i, arg := range t.Args {
		if args[i], err = c.Compile(arg, Receiver{Name: "arg" + strconv.Itoa(i) + "(system." + t.Text + ")", Type: f.params[i]}); err != nil {
			return nil, err
		}
	}
	if f.aggregate != nil {
		return c.aggregate(f, args), nil
	}
	return derive(f.returns, args, func(s *Scope, values []value.Value) (value.Value, error) {
		if !f.takesNull && slices.ContainsFunc(values, cqltype.IsNull) {
			return nil, nil
		}
		v, err := f.compute(s, values)
		if len(v) > limits.ValueBytes {
			return nil, errTooLarge
		}
		if err != nil && (t.Kind == syntax.Operator || !fault.Is(err, fault.InvalidRequest)) {
			return nil, f.failure(t, err)
		}
		return v, err
	}), nil
}

func (f *function) failure(t *syntax.Term, err error) error {
	failure := refusal.New(refusal.FunctionFailure, "execution of '%s' failed: %v", cmp.Or(t.Text, "cast"), err)
	failure.Keyspace, failure.Name = "system", cmp.Or(t.Text, "cast")
	for _, param := range f.params {
		failure.Arguments = append(failure.Arguments, cqltype.Name(param))
	}
	return failure
}

// argumentType returns the type of a generic's first argument, of which it takes from least to most.
func (c *Compiler) argumentType(args []*syntax.Term, least, most int) (value.Type, error) {
	if len(args) < least || len(args) > most {
		return value.Type{}, refusal.Invalid("Invalid number of arguments: the function takes %d, not %d", least, len(args))
	}
	t, known := c.typeOf(args[0], true)
	if !known {
		if _, err := c.typed(args[0], nil); err != nil {
			return t, err
		}
	}
	return t, nil
}
