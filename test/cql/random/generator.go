// Package random makes seeded schemas and statements whose answers Cassandra defines.
package random

import (
	"math/rand/v2"
	"slices"
	"strings"
)

// Statement is to be sent alike to both servers.
type Statement struct {
	Text string
	// Prepared statements are run with Values, as wire.Bind takes them.
	Prepared bool
	Values   string
	PageSize int
	// Partitions holds the WHERE clause of each partition that the statement names.
	Partitions         []string
	Write, Conditional bool
}

func (s Statement) String() string {
	if s.Prepared {
		return s.Text + " <- " + s.Values
	}
	return s.Text
}

// Generator makes one schema, and statements for it.
type Generator struct {
	// Ordered is set if Henge's table is to be ordered.
	Ordered bool

	table
	random       *rand.Rand
	made, length int
	ttls         int
	current      Statement
	// unseenLists is set while a write may not depend on what its lists hold.
	unseenLists bool
}

// New returns the generator of one of a seed's schemas, which are numbered from 1. It is to make length statements.
func New(seed uint64, schema, length int) *Generator {
	g := &Generator{random: rand.New(rand.NewPCG(seed, uint64(schema))), length: length}
	g.Ordered = schema%2 == 0
	g.counters = schema%9 == 5
	g.stamped = !g.Ordered && !g.counters && schema%8 != 3
	g.makeTable()
	return g
}

// Next returns another statement.
func (g *Generator) Next() Statement {
	g.made++
	g.current = Statement{Prepared: g.chance(35)}
	var text string
	switch n := g.random.IntN(100); {
	case n < 2:
		text = g.mistake()
	case n < 42:
		g.current.Write = true
		text = g.singleWrite()
	case n < 49:
		g.current.Write = true
		text = g.batch()
	default:
		g.current.PageSize = pick(g, []int{0, 0, 1, 2, 3, 5, 8, 5000})
		text = g.query()
	}
	return g.finish(text)
}

// bindable fences a literal that a marker may replace.
const bindable = "\x00"

func term(literal string) string { return bindable + literal + bindable }

func (g *Generator) term(k *kind) string { return term(pick(g, k.values).cql) }

// finish turns most terms of a prepared statement into markers.
func (g *Generator) finish(text string) Statement {
	pieces := strings.Split(text, bindable)
	var values []string
	for i := 1; i < len(pieces) && g.current.Prepared; i += 2 {
		if pieces[i] == "unset" || g.chance(90) {
			values, pieces[i] = append(values, pieces[i]), "?"
		}
	}
	g.current.Text, g.current.Values = strings.Join(pieces, ""), list(values)
	return g.current
}

func (g *Generator) chance(percent int) bool { return g.random.IntN(100) < percent }

func pick[T any](g *Generator, from []T) T { return from[g.random.IntN(len(from))] }

// some picks up to n, and keeps their order.
func some[T any](g *Generator, from []T, n int) []T {
	chosen := g.random.Perm(len(from))[:min(n, len(from))]
	slices.Sort(chosen)
	picked := make([]T, len(chosen))
	for i, at := range chosen {
		picked[i] = from[at]
	}
	return picked
}

func list(items []string) string { return strings.Join(items, ", ") }

// clause is empty if there are no items.
func clause(keyword string, items []string) string {
	if len(items) == 0 {
		return ""
	}
	return " " + keyword + " " + strings.Join(items, " AND ")
}
