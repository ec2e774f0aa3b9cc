package random

import (
	"fmt"
	"slices"
	"strings"
)

func (g *Generator) query() string {
	if g.chance(6) {
		return g.distinct()
	}
	where, keyed, filtering := g.restrictions()
	selection, grouping := g.selection(), ""
	switch n := g.random.IntN(100); {
	case n < 7:
		selection = g.aggregates()
	case n < 18:
		key := names(slices.Concat(g.partition, g.clustering[:g.random.IntN(len(g.clustering)+1)]))
		grouping = " GROUP BY " + list(key)
		if g.chance(80) {
			selection = list(key) + ", " + g.aggregates()
		}
	}
	json := g.chance(7)
	text := selection + " FROM t" + clause("WHERE", where) + grouping
	if g.clustering != nil && (keyed && g.chance(50) || g.chance(1)) {
		text += g.ordering()
	}
	// Cassandra fails to write as JSON the times of a user type's missing fields, and sorts the JSON of an IN by one column alone.
	if json && !strings.Contains(selection, "WRITETIME") && (!strings.Contains(text, " IN ") || !strings.Contains(text, "ORDER BY")) {
		text = "JSON " + text
	}
	text = "SELECT " + text + g.limit("PER PARTITION LIMIT", 15) + g.limit("LIMIT", 25)
	if filtering || g.chance(3) {
		text += " ALLOW FILTERING"
	}
	return text
}

// restrictions also says whether they name partitions, and whether filtering is to be allowed.
func (g *Generator) restrictions() (where []string, keyed, filtering bool) {
	switch n := g.random.IntN(100); {
	case n < 65:
		where, keyed = g.partitionKey(20/len(g.partition)), true
		if g.chance(70) {
			where = append(where, g.span(25)...)
		}
	case n < 77:
		where = g.tokenRange()
	case n < 84:
		where, filtering = g.span(25), true
	}
	if g.indexed != nil && g.chance(30) {
		return g.filtered(where, pick(g, g.indexed)), keyed, filtering || g.chance(60)
	}
	if keyed && g.chance(15) || !keyed && g.chance(45) {
		columns := g.data()
		if g.chance(25) {
			columns = g.columns()
		}
		for _, c := range some(g, columns, pick(g, []int{1, 1, 1, 2})) {
			where = g.filtered(where, c)
		}
		filtering = g.chance(95)
	}
	return where, keyed, filtering
}

// filtered adds a filter, unless Cassandra would get it wrong. It matches the deleted elements of a static collection, and takes
// a tuple for the values of several columns if the same one is also named in parentheses.
func (g *Generator) filtered(where []string, c column) []string {
	inParentheses := slices.ContainsFunc(where, func(relation string) bool { return strings.HasPrefix(relation, "("+c.name) })
	if c.cells && c.name[0] == 's' || c.kind.name == "tuple" && inParentheses {
		return where
	}
	return append(where, g.filter(c))
}

func (g *Generator) ordering() string {
	reversed := g.chance(65)
	var order []string
	for _, c := range g.clustering[:1+g.random.IntN(len(g.clustering))] {
		order = append(order, c.name+direction(c.descending != reversed != g.chance(2)))
	}
	return " ORDER BY " + list(order)
}

func (g *Generator) limit(keyword string, percent int) string {
	if !g.chance(percent) {
		return ""
	}
	return " " + keyword + " " + term(fmt.Sprint(pick(g, []int{1, 1, 2, 3, 4, 7, 20})))
}

func (g *Generator) distinct() string {
	var where []string
	if n := g.random.IntN(3); n == 0 {
		where = g.partitionKey(70)
	} else if n == 1 {
		where = g.tokenRange()
	}
	columns := slices.Concat(g.partition, some(g, g.statics, g.random.IntN(3)))
	return "SELECT DISTINCT " + list(names(columns)) + " FROM t" + clause("WHERE", where) + g.limit("LIMIT", 30)
}

func (g *Generator) selection() string {
	if g.chance(50) {
		return "*"
	}
	var selectors []string
	for range 1 + g.random.IntN(4) {
		selector := g.selector(pick(g, g.columns()))
		if g.chance(15) {
			selector += fmt.Sprint(" AS a", len(selectors))
		}
		selectors = append(selectors, selector)
	}
	return list(selectors)
}

func (g *Generator) selector(c column) string {
	choices := []string{c.name, c.name, c.name, "toJson(" + c.name + ")"}
	if g.chance(20) {
		choices = append(choices, g.token())
	}
	if isData := c.name[0] == 'v' || c.name[0] == 's'; isData && !g.counters {
		if !c.cells {
			choices = append(choices, "TTL("+c.name+") / 1000")
		}
		if g.stamped {
			choices = append(choices, "WRITETIME("+c.name+")", "MAXWRITETIME("+c.name+")")
		}
	}
	switch name := c.kind.name; {
	case slices.Contains(integers, name):
		choices = append(choices, c.name+pick(g, []string{" + ", " - ", " * "})+c.name, "-"+c.name)
		// Cassandra cannot cast a descending varint to a varint.
		if to := pick(g, []string{"text", "int", "bigint", "double", "varint"}); to != name || to != "varint" || !c.descending {
			choices = append(choices, "CAST("+c.name+" AS "+to+")")
		}
	case name == "user":
		choices = append(choices, c.name+"."+field(g.random.IntN(len(c.parts))))
	case name == "set" || name == "map":
		keys := c.parts[0].values
		if c.parts[0].parts == nil {
			span := some(g, keys, 2)
			choices = append(choices, c.name+"["+pick(g, keys).cql+"]", c.name+"["+span[0].cql+" .. "+span[1].cql+"]")
		}
		fallthrough
	case name == "list":
		// Cassandra takes no descending column for a collection.
		if !c.descending {
			choices = append(choices, "collection_count("+c.name+")")
		}
	}
	return pick(g, choices)
}

// aggregates sums only integers, since a sum of floats depends on how it is rounded along the way.
func (g *Generator) aggregates() string {
	selectors := []string{"count(*)"}
	for _, c := range some(g, g.columns(), g.random.IntN(3)) {
		functions := []string{"count"}
		// Cassandra gives the extreme of a timeuuid a type of its own, which no driver knows.
		if c.parts == nil && !slices.Contains([]string{"duration", "vector", "timeuuid"}, c.kind.name) {
			functions = append(functions, "min", "max")
		}
		if slices.Contains(integers, c.kind.name) {
			functions = append(functions, "sum", "avg")
		}
		selectors = append(selectors, pick(g, functions)+"("+c.name+")")
	}
	return list(selectors)
}
