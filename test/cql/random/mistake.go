package random

// mistake is a statement that must be refused, and so changes nothing.
func (g *Generator) mistake() string {
	key := clause("WHERE", append(g.partitionKey(0), g.prefix(len(g.clustering), 0)...))
	c, k := pick(g, g.regulars), pick(g, g.partition)
	return pick(g, []string{
		"SELECT missing FROM t" + key,
		"SELECT * FROM missing" + key,
		"SELECT * FROM t" + key + " LIMIT 0",
		"SELECT * FROM t" + key + " ORDER BY " + c.name,
		"SELECT * FROM t" + key + " AND " + k.name + " = " + g.term(k.kind),
		"SELECT * FROM t" + key + " OR " + c.name + " = " + g.term(c.kind),
		"SELECT * FROM t WHERE " + k.name + " != " + g.term(k.kind),
		"SELECT DISTINCT " + c.name + " FROM t",
		"SELECT count(*) FROM t GROUP BY " + c.name,
		"SELECT WRITETIME(" + k.name + ") FROM t",
		"UPDATE t SET " + k.name + " = " + g.term(k.kind) + key,
		"UPDATE t SET " + g.change(c),
		"UPDATE t SET " + g.change(c) + " WHERE " + c.name + " = " + g.term(c.kind),
		"UPDATE t SET " + c.name + " = {missing: 1}" + key,
		"UPDATE t USING TTL -1 SET " + g.change(c) + key,
		"INSERT INTO t (" + c.name + ") VALUES (" + g.term(c.kind) + ")",
		"INSERT INTO t (" + k.name + ", " + c.name + ") VALUES (" + g.term(k.kind) + ")",
		"DELETE " + k.name + " FROM t" + key,
		"DELETE FROM t" + key + " IF " + k.name + " = " + g.term(k.kind),
		"DELETE FROM t WHERE " + g.token() + " > 0",
	})
}
