package importer

import (
	"context"
	"maps"
	"slices"

	"github.com/hengedb/henge/cmd/henge/internal/tabledef"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/pkg/value"
)

// Updates can grow a row past what one write may hold. Such a row goes back in as it came: a put,
// then updates.

// load is what counts against the limits of one write.
type load struct {
	bytes, cells int
}

func (l load) plus(more load) load { return load{l.bytes + more.bytes, l.cells + more.cells} }
func (l load) fits() bool          { return l.bytes <= limits.RowBytes && l.cells <= limits.WriteCells }

func elementwise(table *tabledef.Table, name string) bool {
	declared, _ := table.TypeOf(name)
	return table.Declares(name) && declared.Collection() && !declared.Frozen
}

func loadOf(table *tabledef.Table, name string, v value.Value) load {
	l := load{bytes: len(name) + len(v.Bytes()), cells: 1}
	if v.Kind().Nested() && elementwise(table, name) {
		l.cells = v.Len()
	}
	return l
}

// cut returns the changes that make a row's other columns, in groups that each fit a write with its key.
func cut(table *tabledef.Table, row tabledef.Row, key load) (parts [][]*hengev1.Change) {
	var used load
	for _, name := range slices.Sorted(maps.Keys(row)) {
		if slices.Contains(table.Key, name) {
			continue
		}
		action := hengev1.Action_ACTION_SET
		for i, piece := range pieces(table, name, row[name], key) {
			more := loadOf(table, name, piece)
			if used = used.plus(more); len(parts) == 0 || i > 0 || !used.fits() {
				parts, used = append(parts, nil), key.plus(more)
			}
			parts[len(parts)-1] = append(parts[len(parts)-1], &hengev1.Change{Column: name, Action: action, Value: piece.Proto()})
			action = hengev1.Action_ACTION_ADD
		}
	}
	return parts
}

// pieces cuts a collection that is merged by element into ones that fit a write. Other values stay whole.
func pieces(table *tabledef.Table, name string, v value.Value, key load) (cut []value.Value) {
	if !v.Kind().Nested() || !elementwise(table, name) {
		return []value.Value{v}
	}
	width := 1
	if v.Kind() == value.Map {
		width = 2
	}
	empty := key.plus(load{bytes: len(name)})
	var piece []value.Value
	used := empty
	for element := range slices.Chunk(slices.Collect(v.Elements()), width) {
		more := load{bytes: len(value.Pack(v.Kind(), element).Bytes()), cells: 1}
		if used = used.plus(more); !used.fits() && len(piece) > 0 {
			cut, piece, used = append(cut, value.Pack(v.Kind(), piece)), nil, empty.plus(more)
		}
		piece = append(piece, element...)
	}
	return append(cut, value.Pack(v.Kind(), piece))
}

// putInParts writes a row that one write cannot hold.
func (w *writer) putInParts(ctx context.Context, row tabledef.Row) error {
	key, keyLoad := tabledef.Row{}, load{}
	for _, name := range w.table.Key {
		if v, present := row[name]; present {
			key[name], keyLoad.bytes = v, keyLoad.bytes+loadOf(w.table, name, v).bytes
		}
	}
	first, parts := key.Proto(), cut(w.table, row, keyLoad)
	if len(parts) > 0 {
		for _, change := range parts[0] {
			first[change.GetColumn()] = change.GetValue()
		}
	}
	err := w.put(ctx, first)
	for i := 1; i < len(parts) && err == nil; i++ {
		_, err = w.db.Update(ctx, &hengev1.UpdateRequest{
			Keyspace: w.options.Keyspace, Table: w.options.Table, Key: key.Proto(), Changes: parts[i], Consistency: w.options.Consistency,
		})
	}
	return err
}
