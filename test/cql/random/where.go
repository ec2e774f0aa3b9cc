package random

import "fmt"

var (
	lowerBounds = []string{" > ", " >= "}
	upperBounds = []string{" < ", " <= "}
	comparisons = []string{" = ", " = ", " = ", " < ", " <= ", " > ", " >= "}
)

// equality restricts a column to one value or, inPercent of the time, to a few.
func (g *Generator) equality(c column, inPercent int) (string, []value) {
	if !g.chance(inPercent) {
		v := pick(g, c.values)
		return c.name + " = " + term(v.cql), []value{v}
	}
	var values []value
	var terms []string
	count := pick(g, []int{0, 1, 2, 2, 2, 2, 3, 3, 3, 4})
	if g.current.Write {
		// Cassandra fails if a write to no partition has to read a list.
		count = max(count, 1)
	}
	for range count {
		v := pick(g, c.values)
		values, terms = append(values, v), append(terms, term(v.cql))
	}
	return c.name + " IN (" + list(terms) + ")", values
}

func (g *Generator) partitionKey(inPercent int) []string {
	var relations []string
	var choices [][]value
	for _, c := range g.partition {
		relation, values := g.equality(c, inPercent)
		relations, choices = append(relations, relation), append(choices, values)
	}
	g.current.Partitions = append(g.current.Partitions, g.partitionsOf(choices)...)
	return relations
}

// prefix restricts the first n clustering columns.
func (g *Generator) prefix(n, inPercent int) []string {
	if n > 1 && inPercent > 0 && g.chance(15) {
		columns := g.clustering[:n]
		if g.chance(40) {
			return []string{"(" + list(names(columns)) + ") = " + g.tuple(columns)}
		}
		return []string{"(" + list(names(columns)) + ") IN (" + list([]string{g.tuple(columns), g.tuple(columns), g.tuple(columns)}) + ")"}
	}
	var relations []string
	for _, c := range g.clustering[:n] {
		relation, _ := g.equality(c, inPercent)
		relations = append(relations, relation)
	}
	return relations
}

// span restricts the rows of a partition to a prefix, a slice, or both.
func (g *Generator) span(inPercent int) []string {
	n := g.random.IntN(len(g.clustering) + 1)
	if g.chance(30) {
		n = 0
	}
	rest, several, bounds := g.clustering[n:], g.chance(45), g.bounds()
	if len(rest) == 0 || g.chance(20) {
		return g.prefix(n, inPercent)
	}
	// Cassandra mixes up the ends of slices of several columns that follow an IN with a repeat.
	if several && len(bounds) > 1 {
		inPercent = 0
	}
	relations := g.prefix(n, inPercent)
	for _, operator := range bounds {
		if several {
			columns := rest[:1+g.random.IntN(len(rest))]
			relations = append(relations, "("+list(names(columns))+")"+operator+g.tuple(columns))
		} else {
			relations = append(relations, rest[0].name+operator+g.term(rest[0].kind))
		}
	}
	return relations
}

func (g *Generator) bounds() []string {
	return some(g, []string{pick(g, lowerBounds), pick(g, upperBounds)}, pick(g, []int{1, 1, 2}))
}

func (g *Generator) tuple(columns []column) string {
	var terms []string
	for _, c := range columns {
		terms = append(terms, g.term(c.kind))
	}
	return "(" + list(terms) + ")"
}

func (g *Generator) tokenRange() []string {
	var relations []string
	for _, operator := range g.bounds() {
		bound := term(fmt.Sprint(int64(g.random.Uint64())))
		if g.chance(50) {
			bound = "token" + g.tuple(g.partition)
		}
		relations = append(relations, g.token()+operator+bound)
	}
	return relations
}

func (g *Generator) token() string { return "token(" + list(names(g.partition)) + ")" }

// filter is a relation that needs an index or ALLOW FILTERING.
func (g *Generator) filter(c column) string {
	switch {
	case !c.isCollection() || c.descending || !c.cells && g.chance(60):
		if g.chance(8) {
			relation, _ := g.equality(c, 100)
			return relation
		}
		return c.name + pick(g, comparisons) + g.term(c.kind)
	case c.kind.name != "map":
		return c.name + " CONTAINS " + g.term(c.parts[0])
	case g.chance(33):
		return c.name + " CONTAINS KEY " + g.term(c.parts[0])
	case c.cells && !g.current.Write && g.chance(50):
		return c.name + "[" + g.term(c.parts[0]) + "] = " + g.term(c.parts[1])
	}
	return c.name + " CONTAINS " + g.term(c.parts[1])
}
