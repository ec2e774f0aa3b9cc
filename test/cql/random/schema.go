package random

import (
	"fmt"
	"slices"
	"strings"
)

type column struct {
	name string
	*kind
	descending bool
}

// table is the one table of a schema. Its name is t.
type table struct {
	partition, clustering, statics, regulars []column
	// stamped is set if every write has a client timestamp. If not, none has, and some have conditions.
	stamped, counters bool
	// expiring is set if writes may have a TTL, and defaultTTL if the table has one.
	expiring, defaultTTL bool
	types, indexes       []string
	indexed              []column
}

func (t *table) columns() []column {
	return slices.Concat(t.partition, t.clustering, t.statics, t.regulars)
}

func (t *table) data() []column { return slices.Concat(t.statics, t.regulars) }

func (g *Generator) makeTable() {
	parts := pick(g, []int{1, 1, 1, 2, 2, 3})
	for i := range parts {
		c := column{name: fmt.Sprint("k", i), kind: g.frozenKind(true, 1)}
		c.values = some(g, c.values, map[int]int{1: 4, 2: 2, 3: 2}[parts])
		g.partition = append(g.partition, c)
	}
	parts = pick(g, []int{0, 1, 1, 2, 2, 2, 3, 3})
	for i := range parts {
		c := column{name: fmt.Sprint("c", i), kind: g.frozenKind(true, 2), descending: g.chance(45)}
		// Cassandra mostly fails on an empty map for a descending column.
		c.values = slices.DeleteFunc(some(g, c.values, 5-parts), func(v value) bool { return c.descending && c.kind.name == "map" && v.cql == "{}" })
		g.clustering = append(g.clustering, c)
	}
	for i := range min(parts, 1) * g.random.IntN(3) {
		g.statics = append(g.statics, column{name: fmt.Sprint("s", i), kind: g.dataKind()})
	}
	for i := range 3 + g.random.IntN(4) {
		g.regulars = append(g.regulars, column{name: fmt.Sprint("v", i), kind: g.dataKind()})
	}
	if !g.counters && g.chance(45) {
		g.makeIndexes()
	}
	// Cassandra's index loses a value that comes back by winning a tie with a longer TTL.
	g.expiring = !g.counters && (!g.stamped || g.indexes == nil)
	// With one TTL for all, a tie would be decided by the second in which each write arrived.
	g.defaultTTL = g.expiring && !g.stamped && g.chance(20)
}

func (g *Generator) dataKind() *kind {
	switch {
	case g.counters:
		return &kind{name: "counter", declared: "counter", values: []value{{cql: "0"}, {cql: "1"}, {cql: "-3"}, {cql: "10"}}}
	case g.chance(40):
		return g.compoundKind(pick(g, []string{"list", "set", "map", "user"}), false, 2, true)
	}
	return g.frozenKind(false, 2)
}

func (g *Generator) makeIndexes() {
	candidates := g.regulars
	if !g.stamped {
		// Cassandra's index of a key column loses a row that is revived by a write with an older timestamp.
		candidates = slices.Concat(g.regulars, g.clustering)
	}
	for _, c := range some(g, candidates, 2) {
		target := c.name
		switch {
		case c.hasDuration() || c.cells && !c.isCollection() || c.kind.name == "vector":
			continue
		case c.isCollection() && !c.cells:
			target = "FULL(" + c.name + ")"
		case c.kind.name == "map":
			target = pick(g, []string{"KEYS", "VALUES", "ENTRIES"}) + "(" + c.name + ")"
		}
		g.indexes, g.indexed = append(g.indexes, "CREATE INDEX of_"+c.name+" ON t ("+target+")"), append(g.indexed, c)
	}
}

// Reindex returns the statements that build the table's indexes anew.
func (g *Generator) Reindex() (statements []string) {
	for _, c := range g.indexed {
		statements = append(statements, "DROP INDEX of_"+c.name)
	}
	return append(statements, g.indexes...)
}

func (k *kind) hasDuration() bool {
	return k.name == "duration" || slices.ContainsFunc(k.parts, (*kind).hasDuration)
}

// Schema returns the statements that create the table. Henge's are told the table's mode.
func (g *Generator) Schema(henge bool) []string {
	var columns, order, options []string
	for _, c := range g.columns() {
		declared := c.name + " " + c.declared
		if c.name[0] == 's' {
			declared += " STATIC"
		}
		columns = append(columns, declared)
	}
	key := append([]string{"(" + list(names(g.partition)) + ")"}, names(g.clustering)...)
	for _, c := range g.clustering {
		order = append(order, c.name+direction(c.descending))
	}
	if order != nil {
		options = append(options, "CLUSTERING ORDER BY ("+list(order)+")")
	}
	if g.defaultTTL {
		options = append(options, "default_time_to_live = 500999")
	}
	if henge && g.Ordered {
		options = append(options, "mode = 'ordered'")
	}
	create := "CREATE TABLE t (" + list(columns) + ", PRIMARY KEY (" + list(key) + "))" + clause("WITH", options)
	return slices.Concat(g.types, []string{create}, g.indexes)
}

// Partitions returns the WHERE clause of each partition that statements use.
func (g *Generator) Partitions() []string {
	var choices [][]value
	for _, c := range g.partition {
		choices = append(choices, c.values)
	}
	return g.partitionsOf(choices)
}

func (g *Generator) partitionsOf(choices [][]value) []string {
	clauses := []string{""}
	for i, values := range choices {
		var longer []string
		for _, clause := range clauses {
			for _, v := range values {
				longer = append(longer, strings.TrimPrefix(clause+" AND "+g.partition[i].name+" = "+v.cql, " AND "))
			}
		}
		clauses = longer
	}
	return clauses
}

func direction(descending bool) string {
	if descending {
		return " DESC"
	}
	return " ASC"
}

func names(columns []column) []string {
	var all []string
	for _, c := range columns {
		all = append(all, c.name)
	}
	return all
}
