package random

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// natives holds each type's literals in ascending order, so that a set made of some of them is sorted as a driver
// would send it. No two are equal in value, as 1.0 and 1.00 are: which of those a key keeps is undefined.
var natives = map[string][]string{
	"ascii":    {"''", "'A'", "'a'", "'a b'", "'ab'", "'z'"},
	"text":     {"''", "'a'", "'aa'", "'it''s'", "'é'", "'～'", "'😀'"},
	"blob":     {"0x", "0x00", "0x0000", "0x00ff", "0x7f", "0x80", "0xff", "0xffff"},
	"boolean":  {"false", "true"},
	"tinyint":  {"-128", "-1", "0", "1", "7", "127"},
	"smallint": {"-32768", "-1", "0", "2", "256", "32767"},
	"int":      {"-2147483648", "-5", "0", "1", "2", "3", "2147483647"},
	"bigint":   {"-9223372036854775808", "-1", "0", "4", "4294967296", "9223372036854775807"},
	"varint":   {"-18446744073709551617", "-129", "-1", "0", "127", "128", "100000000000000000000"},
	"decimal":  {"-1000.5", "-0.001", "0", "0.10", "1.5", "2", "12345678901234567890.123"},
	"float":    {"-Infinity", "-1.5", "0.0", "0.25", "3.0", "1e10", "NaN"},
	"double":   {"-1e100", "-2.5", "0.0", "0.1", "7.0", "Infinity", "NaN"},
	"inet":     {"'::1'", "'10.0.0.1'", "'2001:db8::7'", "'127.0.0.1'", "'192.0.2.200'"},
	"date":     {"'1900-03-01'", "'1969-12-31'", "'1970-01-01'", "'2024-02-29'", "'9999-12-31'"},
	"time":     {"'00:00:00.000000000'", "'00:00:00.000000001'", "'12:30:00.500000000'", "'23:59:59.999999999'"},
	"timestamp": {
		"'1969-12-31T23:59:59.999Z'", "'1970-01-01T00:00:00.000Z'", "'2001-09-09T01:46:40.000Z'", "'2100-01-01T12:00:00.250Z'",
	},
	"timeuuid": {
		"ffffffff-0000-11e0-8000-000000000001", "00000000-0001-11e0-8000-000000000001",
		"00000000-0001-11e0-8000-000000000002", "00000001-0000-11ef-9000-000000000000",
	},
	"uuid": {
		"ffffffff-0000-11e0-8000-000000000001", "00000000-0001-11e0-8000-000000000001",
		"00000000-0000-4000-8000-000000000000", "7fffffff-0000-4000-8000-000000000000", "80000000-0000-4000-b000-000000000000",
	},
	"duration": {"-2d", "0s", "1h30m", "1mo", "14mo3d5ns"},
}

var (
	nativeNames = slices.Sorted(maps.Keys(natives))
	integers    = []string{"tinyint", "smallint", "int", "bigint", "varint", "counter"}
)

// kind is a type, with the few values of it that statements use.
type kind struct {
	// name is a native type's, or list, set, map, tuple, user or vector.
	name, declared string
	parts          []*kind
	// cells is set if the parts are written one by one.
	cells  bool
	values []value
}

type value struct{ cql, json string }

var null = value{"null", "null"}

func (k *kind) isCollection() bool { return k.name == "list" || k.name == "set" || k.name == "map" }

// nativeKind gives no duration for a key, since durations have no order.
func (g *Generator) nativeKind(key bool) *kind {
	name := pick(g, nativeNames)
	if g.chance(20) || key && name == "duration" {
		name = pick(g, []string{"int", "text"})
	}
	k := &kind{name: name, declared: name}
	for _, literal := range some(g, natives[name], 4) {
		text := literal
		if strings.HasPrefix(literal, "'") {
			text = strings.ReplaceAll(literal[1:len(literal)-1], "''", "'")
		}
		if name != "int" && name != "boolean" {
			text = `"` + text + `"`
		}
		k.values = append(k.values, value{literal, text})
	}
	return k
}

// frozenKind is native, or else nested no deeper than depth.
func (g *Generator) frozenKind(key bool, depth int) *kind {
	if depth == 0 || g.chance(75) {
		return g.nativeKind(key)
	}
	if !key && g.chance(12) {
		return &kind{name: "vector", declared: "vector<float, 2>", values: []value{
			{"[0.5, -1.0]", "[0.5, -1.0]"}, {"[0.0, 0.0]", "[0.0, 0.0]"}, {"[2.0, 8.25]", "[2.0, 8.25]"},
		}}
	}
	k := g.compoundKind(pick(g, []string{"list", "set", "map", "tuple", "user"}), key, depth, false)
	k.declared = "frozen<" + k.declared + ">"
	return k
}

func (g *Generator) compoundKind(name string, key bool, depth int, cells bool) *kind {
	k := &kind{name: name, cells: cells}
	count := map[string]int{"list": 1, "set": 1, "map": 2, "tuple": 2, "user": 2 + g.random.IntN(2)}[name]
	var declared []string
	for i := range count {
		var part *kind
		switch sorted := i == 0 && (name == "set" || name == "map"); {
		case sorted && !cells:
			// Only natives are known to be in order, and Cassandra stores a nested set as it was sent.
			part = g.nativeKind(true)
		default:
			part = g.frozenKind(key || sorted, depth-1)
		}
		k.parts, declared = append(k.parts, part), append(declared, part.declared)
		if name == "user" {
			declared[i] = field(i) + " " + part.declared
		}
	}
	k.declared = name + "<" + strings.Join(declared, ", ") + ">"
	if name == "user" {
		k.declared = fmt.Sprint("u", len(g.types))
		g.types = append(g.types, "CREATE TYPE "+k.declared+" ("+strings.Join(declared, ", ")+")")
	}
	for range 5 {
		if v := g.compoundValue(k); !slices.Contains(k.values, v) {
			k.values = append(k.values, v)
		}
	}
	return k
}

func field(i int) string { return fmt.Sprint("f", i) }

func (g *Generator) compoundValue(k *kind) value {
	var cql, json []string
	add := func(v value) { cql, json = append(cql, v.cql), append(json, v.json) }
	switch k.name {
	case "list":
		for range g.random.IntN(4) {
			add(pick(g, k.parts[0].values))
		}
	case "set", "map":
		for _, v := range some(g, k.parts[0].values, g.random.IntN(4)) {
			if k.name == "map" {
				if !strings.HasPrefix(v.json, `"`) {
					v.json = strconv.Quote(v.json)
				}
				mapped := pick(g, k.parts[1].values)
				v = value{v.cql + ": " + mapped.cql, v.json + ": " + mapped.json}
			}
			add(v)
		}
	default:
		for i, part := range k.parts {
			v := pick(g, part.values)
			if g.chance(15) {
				v = null
			}
			if k.name == "user" {
				v = value{field(i) + ": " + v.cql, `"` + field(i) + `": ` + v.json}
			}
			add(v)
		}
	}
	brackets := map[string]string{"list": "[][]", "set": "{}[]", "map": "{}{}", "tuple": "()[]", "user": "{}{}"}[k.name]
	return value{
		brackets[:1] + strings.Join(cql, ", ") + brackets[1:2],
		brackets[2:3] + strings.Join(json, ", ") + brackets[3:],
	}
}
