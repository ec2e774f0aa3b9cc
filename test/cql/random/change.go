package random

import "fmt"

func (g *Generator) valueOrNull(k *kind) value {
	if g.chance(10) {
		return null
	}
	return pick(g, k.values)
}

// assigned is a term to store.
func (g *Generator) assigned(k *kind) string {
	if g.current.Prepared && g.chance(6) {
		return term("unset")
	}
	return term(g.valueOrNull(k).cql)
}

// element names an element or a field of a column that has cells, and gives its type.
func (g *Generator) element(c column) (string, *kind) {
	switch c.kind.name {
	case "list":
		return c.name + "[" + term(fmt.Sprint(pick(g, []int{0, 0, 0, 1, 2}))) + "]", c.parts[0]
	case "user":
		i := g.random.IntN(len(c.parts))
		return c.name + "." + field(i), c.parts[i]
	}
	return c.name + "[" + g.term(c.parts[0]) + "]", c.parts[len(c.parts)-1]
}

// part names a column or, percent of the time, an element of it.
func (g *Generator) part(c column, percent int) string {
	if !c.cells || !g.chance(percent) || c.kind.name == "list" && g.unseenLists {
		return c.name
	}
	element, _ := g.element(c)
	return element
}

// change is one assignment of an UPDATE.
func (g *Generator) change(c column) string {
	self := c.name + " = " + c.name
	switch n := g.random.IntN(100); {
	case g.counters:
		return pick(g, []string{self + " + ", self + " - ", c.name + " += "}) + g.term(c.kind)
	case !c.cells || n < 20:
		return c.name + " = " + g.assigned(c.kind)
	case c.kind.name == "list" && g.unseenLists:
		return self + " + " + g.term(c.kind)
	case c.kind.name == "user" || n < 38 && c.kind.name != "set":
		element, k := g.element(c)
		if c.kind.name == "list" {
			// Cassandra checks a position even if its value is unset, and Henge does not.
			return element + " = " + term(g.valueOrNull(k).cql)
		}
		return element + " = " + g.assigned(k)
	case n < 52 && c.kind.name == "list":
		return c.name + " = " + g.term(c.kind) + " + " + c.name
	case n < 78:
		return pick(g, []string{self + " + ", c.name + " += "}) + g.term(c.kind)
	case c.kind.name == "map":
		return self + " - " + term("{"+pick(g, c.parts[0].values).cql+"}")
	}
	return self + " - " + g.term(c.kind)
}

// conditions is the IF clause of a write that gives the clustering key, or none of it.
func (g *Generator) conditions(w write, key []column) string {
	if !w.conditional {
		return ""
	}
	if g.chance(25) {
		return " IF EXISTS"
	}
	columns := g.data()
	if len(key) < len(g.clustering) {
		columns = g.statics
	}
	var conditions []string
	for _, c := range some(g, columns, pick(g, []int{1, 1, 1, 2})) {
		subject, k := c.name, c.kind
		if c.cells && c.kind.name != "set" && g.chance(45) {
			subject, k = g.element(c)
		}
		n := g.random.IntN(100)
		// Cassandra compares the values of a map as if they had the type of its keys.
		if k != c.kind && c.kind.name == "map" && c.parts[0].declared != k.declared {
			n = 15
		}
		switch {
		case n < 15:
			subject += " IN (" + g.term(k) + ", " + term(g.valueOrNull(k).cql) + ")"
		case n < 35:
			subject += pick(g, []string{" = ", " != "}) + term("null")
		case n < 55:
			subject += " != " + g.term(k)
		case n < 70 && k == c.kind && c.cells && c.isCollection():
			subject = g.filter(c)
		default:
			comparison, v := pick(g, comparisons), pick(g, k.values)
			// To be less than an empty collection is an error, but only if Cassandra gets that far among the conditions.
			if k.cells && len(v.cql) == len("{}") {
				comparison = " = "
			}
			subject += comparison + term(v.cql)
		}
		conditions = append(conditions, subject)
	}
	return clause("IF", conditions)
}
