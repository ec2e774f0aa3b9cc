package random

import (
	"fmt"
	"strings"
)

// write is what one INSERT, UPDATE or DELETE is to be like.
type write struct {
	// partition, if it is set, is the one to write.
	partition []value
	// plain writes have no IN and no range, as conditions require.
	plain, conditional, stamped bool
}

func (g *Generator) singleWrite() string {
	conditional := g.mayHaveConditions() && g.chance(22)
	return g.write(write{plain: conditional && g.chance(97), conditional: conditional, stamped: g.stamped})
}

func (g *Generator) mayHaveConditions() bool { return !g.stamped && !g.counters }

func (g *Generator) batch() string {
	begin := pick(g, []string{"BEGIN BATCH", "BEGIN UNLOGGED BATCH"})
	if g.counters {
		begin = "BEGIN COUNTER BATCH"
	}
	w := write{stamped: g.stamped && g.chance(50), plain: g.mayHaveConditions() && g.chance(35)}
	if g.stamped && !w.stamped {
		begin += " USING " + g.timestamp()
	}
	if w.plain || g.chance(60) {
		w.partition = g.onePartition()
	}
	for i := range 2 + g.random.IntN(3) {
		w.conditional = w.plain && (i == 0 || g.chance(25))
		begin += " " + g.write(w) + ";"
	}
	return begin + " APPLY BATCH"
}

func (g *Generator) write(w write) string {
	g.current.Conditional = g.current.Conditional || w.conditional
	// With conditions, Cassandra sees no list but in the rows that those are on.
	g.unseenLists = g.current.Conditional && (!w.conditional || g.statics != nil)
	switch n := g.random.IntN(100); {
	case g.counters && g.made > g.length*9/10:
		// Counters are deleted last, since what a write does to a deleted one is undefined.
		return g.delete(w)
	case g.counters || n < 42:
		return g.update(w)
	case n < 80:
		return g.insert(w)
	}
	return g.delete(w)
}

// timestamp comes from a few, so that writes tie. They creep forward, so that no delete hides all later writes.
func (g *Generator) timestamp() string {
	return "TIMESTAMP " + term(fmt.Sprint(1+g.made/40+g.random.IntN(4)))
}

func (g *Generator) using(w write, mayExpire bool) string {
	var options []string
	if w.stamped {
		options = append(options, g.timestamp())
	}
	if mayExpire && g.expiring && g.chance(20) {
		// TTLs are all 1,000 seconds or more apart, so the clock decides no tie, and TTL(v) / 1000 stays the same for long.
		g.ttls++
		ttl := 1_000_999 + g.ttls*7919%100_003*1000
		if g.chance(10) {
			ttl = 0
		}
		options = append(options, "TTL "+term(fmt.Sprint(ttl)))
	}
	return clause("USING", options)
}

func (g *Generator) onePartition() []value {
	var key []value
	var choices [][]value
	for _, c := range g.partition {
		v := pick(g, c.values)
		key, choices = append(key, v), append(choices, []value{v})
	}
	g.current.Partitions = append(g.current.Partitions, g.partitionsOf(choices)...)
	return key
}

func (w write) inPercent() int {
	if w.plain {
		return 0
	}
	return 10
}

func (g *Generator) writtenPartition(w write) []string {
	if w.partition == nil {
		return g.partitionKey(w.inPercent())
	}
	var relations []string
	for i, c := range g.partition {
		relations = append(relations, c.name+" = "+term(w.partition[i].cql))
	}
	return relations
}

// targets picks columns to write: statics alone, which need no clustering key, or else at least one of the row's.
func (g *Generator) targets(most int) (columns, key []column) {
	if g.statics != nil && g.chance(15) {
		return some(g, g.statics, 1+g.random.IntN(2)), nil
	}
	columns = some(g, g.regulars, 1+g.random.IntN(most))
	if g.chance(20) {
		columns = append(columns, some(g, g.statics, 1)...)
	}
	return columns, g.clustering
}

func (g *Generator) insert(w write) string {
	if w.partition == nil {
		w.partition = g.onePartition()
	}
	columns, clustering := g.targets(len(g.regulars))
	if len(clustering) == len(g.clustering) && g.chance(8) {
		columns = nil
	}
	var named, terms, members []string
	add := func(c column, v value, text string) {
		named, terms, members = append(named, c.name), append(terms, text), append(members, `"`+c.name+`": `+v.json)
	}
	for i, c := range g.partition {
		add(c, w.partition[i], term(w.partition[i].cql))
	}
	for _, c := range clustering {
		v := pick(g, c.values)
		add(c, v, term(v.cql))
	}
	for _, c := range columns {
		add(c, g.valueOrNull(c.kind), g.assigned(c.kind))
	}
	text := "INSERT INTO t (" + list(named) + ") VALUES (" + list(terms) + ")"
	if len(clustering) == len(g.clustering) && g.chance(12) {
		text = "INSERT INTO t JSON " + term("'{"+strings.ReplaceAll(list(members), "'", "''")+"}'") +
			pick(g, []string{"", " DEFAULT NULL", " DEFAULT UNSET", " DEFAULT UNSET"})
	}
	if w.conditional {
		text += " IF NOT EXISTS"
	}
	return text + g.using(w, true)
}

func (g *Generator) update(w write) string {
	columns, key := g.targets(3)
	var changes []string
	for _, c := range columns {
		changes = append(changes, g.change(c))
	}
	where := append(g.writtenPartition(w), g.prefix(len(key), w.inPercent())...)
	return "UPDATE t" + g.using(w, true) + " SET " + list(changes) + clause("WHERE", where) + g.conditions(w, key)
}

func (g *Generator) delete(w write) string {
	where, key := g.writtenPartition(w), g.clustering
	var parts []string
	switch n := g.random.IntN(100); {
	case n < 45:
		var columns []column
		columns, key = g.targets(2)
		for _, c := range columns {
			parts = append(parts, g.part(c, 60))
		}
		where = append(where, g.prefix(len(key), w.inPercent())...)
	case n < 75 || w.conditional:
		where = append(where, g.prefix(len(key), w.inPercent())...)
	default:
		where = append(where, g.span(w.inPercent())...)
	}
	return strings.TrimSpace("DELETE "+list(parts)) + " FROM t" + g.using(w, false) + clause("WHERE", where) + g.conditions(w, key)
}
