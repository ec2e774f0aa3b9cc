package describe

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/services/gateway/internal/core"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/layout"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/refusal"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/syntax"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/system"
)

// The kinds of element, as the rows name them.
const (
	keyspaceKind = "keyspace"
	typeKind     = "type"
	tableKind    = "table"
	indexKind    = "index"
	viewKind     = "materialized_view"
)

// element is one row. Its statement is written only if the page has room for it.
type element struct {
	keyspace, kind, name string
	create               func() string
}

// statement is a comment if drivers know the element as virtual, as in Cassandra.
func (e element) statement() string {
	if e.keyspace == system.VirtualKeyspace {
		return "/*\nThis is virtual, so no statement makes it.\n" + e.create() + "\n*/"
	}
	return e.create()
}

func byName(a, b element) int {
	return cmp.Or(strings.Compare(strings.ToLower(a.name), strings.ToLower(b.name)), strings.Compare(a.name, b.name))
}

// find returns elements in an order in which they can be created.
func (d *describe) find(all *core.Schema) (elements []element, err error) {
	name := cmp.Or(d.Name.Keyspace, d.current)
	switch {
	case d.Subject == syntax.OfName && d.Name.Keyspace == "" && all.Keyspace(d.Name.Name) != nil:
		return d.wholeKeyspace(all.Keyspace(d.Name.Name)), nil
	case d.Subject == syntax.OfSchema, d.Subject == syntax.OfFullSchema, d.Subject == syntax.OfKeyspaces, d.listsNames() && name == "":
		for _, keyspace := range slices.SortedFunc(slices.Values(all.Keyspaces), func(a, b *core.Keyspace) int {
			return byName(element{name: a.Name}, element{name: b.Name})
		}) {
			elements = append(elements, d.ofEach(keyspace)...)
		}
		return elements, nil
	case name == "" && d.Subject == syntax.OfName:
		return nil, refusal.Invalid("'%.80s' not found in keyspaces", d.Name.Name)
	case name == "":
		return nil, refusal.Invalid("No keyspace specified and no current keyspace")
	case all.Keyspace(name) == nil:
		return nil, refusal.Invalid("'%.80s' not found in keyspaces", name)
	case d.Name.Name == "":
		return d.ofEach(all.Keyspace(name)), nil
	default:
		return d.named(all.Keyspace(name))
	}
}

// ofEach answers, for one keyspace, a statement that names nothing in it.
func (d *describe) ofEach(k *core.Keyspace) (elements []element) {
	switch d.Subject {
	case syntax.OfSchema:
		if !d.tables.Has(k.Name) && k.Name != schema.SystemKeyspace {
			return d.wholeKeyspace(k)
		}
	case syntax.OfFullSchema, syntax.OfKeyspace:
		return d.wholeKeyspace(k)
	case syntax.OfKeyspaces, syntax.OfOnlyKeyspace:
		return []element{keyspaceElement(k)}
	case syntax.OfTypes:
		elements = typeElements(k)
	case syntax.OfTables:
		for _, t := range k.Tables {
			elements = append(elements, element{keyspace: k.Name, kind: tableKind, name: t.Definition.Name})
		}
	}
	slices.SortFunc(elements, byName)
	return elements
}

// sought has the kinds that a name may be of, in the order in which they are tried.
var sought = map[syntax.Subject]struct {
	noun  string
	kinds []string
}{
	syntax.OfName:      {"", []string{tableKind, indexKind, viewKind}},
	syntax.OfTable:     {"Table ", []string{tableKind}},
	syntax.OfIndex:     {"Index ", []string{indexKind}},
	syntax.OfView:      {"Materialized view ", []string{viewKind}},
	syntax.OfType:      {"User defined type ", []string{typeKind}},
	syntax.OfFunction:  {"User defined function ", nil},
	syntax.OfAggregate: {"User defined aggregate ", nil},
}

func (d *describe) named(k *core.Keyspace) ([]element, error) {
	for _, kind := range sought[d.Subject].kinds {
		if kind == tableKind {
			if t := k.Table(d.Name.Name); t != nil {
				return d.wholeTable(k, t), nil
			}
			continue
		}
		for _, e := range d.wholeKeyspace(k) {
			if e.kind == kind && e.name == d.Name.Name {
				return []element{e}, nil
			}
		}
	}
	return nil, refusal.Invalid("%s'%.80s' not found in keyspace '%s'", sought[d.Subject].noun, d.Name.Name, k.Name)
}

func keyspaceElement(k *core.Keyspace) element {
	return element{k.Name, keyspaceKind, k.Name, func() string { return createKeyspace(k) }}
}

func (d *describe) wholeKeyspace(k *core.Keyspace) []element {
	tables := make([][]element, len(k.Tables))
	for i, t := range k.Tables {
		tables[i] = d.wholeTable(k, t)
	}
	slices.SortFunc(tables, func(a, b []element) int { return byName(a[0], b[0]) })
	return slices.Concat([]element{keyspaceElement(k)}, typeElements(k), slices.Concat(tables...))
}

// wholeTable returns a table, its indexes and its views.
func (d *describe) wholeTable(k *core.Keyspace, stored *schema.Table) []element {
	t := layout.Of(stored)
	var indexes, views []element
	for _, ix := range t.Indexes {
		indexes = append(indexes, element{k.Name, indexKind, ix.Name, func() string { return createIndex(t, ix) }})
	}
	for _, ix := range stored.Indexes {
		if ix.View() {
			views = append(views, element{k.Name, viewKind, ix.Name(), func() string { return createView(layout.Of(ix.Entries), d.Internals) }})
		}
	}
	slices.SortFunc(indexes, byName)
	slices.SortFunc(views, byName)
	return slices.Concat([]element{{k.Name, tableKind, t.Name, func() string { return createTable(k, t, d.Internals) }}}, indexes, views)
}

// typeElements are by name, except that each comes after those that it holds.
func typeElements(k *core.Keyspace) (elements []element) {
	listed := map[string]bool{}
	for _, outer := range slices.SortedFunc(slices.Values(k.UserTypes), func(a, b value.Type) int { return strings.Compare(a.Name, b.Name) }) {
		outer.MapUserTypes(func(t value.Type) value.Type {
			if !listed[t.Name] {
				listed[t.Name], elements = true, append(elements, element{k.Name, typeKind, t.Name, func() string { return createType(k.Name, t) }})
			}
			return t
		})
	}
	return elements
}
