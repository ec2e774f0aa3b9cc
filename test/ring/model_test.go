package ring_test

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/value"
)

// model is what modelTable should hold, as a plain map with no timestamps or tombstones.
type model struct {
	cells map[place]cell
	hour  int
}

func modelTable(name string) *hengev1.Table {
	return &hengev1.Table{
		Name: name, Open: true, Columns: declare("p int", "c int", "d text", "s int static", "a int", "tags set<int>"),
		PartitionKey: []string{"p"}, ClusteringKey: []*hengev1.ClusteringColumn{{Name: "c", Descending: true}, {Name: "d"}},
	}
}

type rowKey struct {
	p, c int
	d    string
}

// place is a column of a row. The column "" marks that the row was put, and "s" belongs to the
// partition. Each member of "tags" has a place of its own.
type place struct {
	rowKey
	column string
	member int
}

type cell struct {
	value int
	// lastHour is the last in which the cell is alive.
	lastHour int
}

func static(p int) place { return place{rowKey: rowKey{p: p}, column: "s"} }

func (m *model) remove(which func(place) bool) {
	maps.DeleteFunc(m.cells, func(at place, _ cell) bool { return which(at) })
}

func (m *model) removeRows(which func(rowKey) bool) {
	m.remove(func(at place) bool { return at.column != "s" && which(at.rowKey) })
}

// rows returns the rows of a partition that match, in clustering order. With a nil match, statics
// that have no row stand alone.
func (m *model) rows(p int, match func(rowKey) bool) (shown []string) {
	m.remove(func(at place) bool { return m.cells[at].lastHour < m.hour })
	byKey := map[rowKey]columns{}
	for at, c := range m.cells {
		if at.p != p || at.column == "s" || match != nil && !match(at.rowKey) {
			continue
		}
		if byKey[at.rowKey] == nil {
			byKey[at.rowKey] = at.columns()
		}
		switch row := byKey[at.rowKey]; at.column {
		case "":
		case "tags":
			row["tags"] = setOf(append(row["tags"].GetSet().GetValues(), number(at.member))...)
		default:
			row[at.column] = number(c.value)
		}
	}

	var rows []columns
	for _, k := range slices.SortedFunc(maps.Keys(byKey), func(a, b rowKey) int { return cmp.Or(b.c-a.c, strings.Compare(a.d, b.d)) }) {
		rows = append(rows, byKey[k])
	}
	s, hasStatic := m.cells[static(p)]
	if hasStatic && match == nil && len(rows) == 0 {
		rows = []columns{{"p": number(p)}}
	}
	for _, row := range rows {
		if hasStatic {
			row["s"] = number(s.value)
		}
		shown = append(shown, show(&hengev1.Row{Columns: row}))
	}
	return shown
}

func (m *model) scan(partitions int) (shown []string) {
	byToken := map[int64]int{}
	for p := range partitions {
		v, _ := value.Parse(value.Int, fmt.Sprint(p))
		byToken[keys.Token([]value.Value{v})] = p
	}
	for _, token := range slices.Sorted(maps.Keys(byToken)) {
		shown = append(shown, m.rows(byToken[token], nil)...)
	}
	return shown
}

func (k rowKey) columns() columns { return columns{"p": number(k.p), "c": number(k.c), "d": text(k.d)} }

func setOf(members ...*hengev1.Value) *hengev1.Value {
	return &hengev1.Value{Kind: &hengev1.Value_Set{Set: &hengev1.Values{Values: members}}}
}
