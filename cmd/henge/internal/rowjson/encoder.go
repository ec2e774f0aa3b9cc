package rowjson

import (
	"fmt"
	"strings"

	"github.com/go-faster/jx"

	"github.com/hengedb/henge/cmd/henge/internal/tabledef"
	"github.com/hengedb/henge/pkg/value"
)

// AppendRow appends a row as a JSON object and a newline, with those of the named columns that it
// has, in that order.
func (f Form) AppendRow(line []byte, row tabledef.Row, names []string) []byte {
	write := writePlain
	if f == Typed {
		write = writeTyped
	}
	w := &jx.Writer{Buf: line}
	w.ObjStart()
	for _, name := range names {
		if v, present := row[name]; present {
			separate(w)
			w.FieldStart(name)
			write(w, v)
		}
	}
	w.ObjEnd()
	return append(w.Buf, '\n')
}

// DescribeKey spells a row's key for a message.
func DescribeKey(table *tabledef.Table, row tabledef.Row) string {
	var parts []string
	for _, name := range table.Key {
		if v, present := row[name]; present {
			parts = append(parts, fmt.Sprintf("%s=%.60q", name, Text(v)))
		}
	}
	return strings.Join(parts, ", ")
}

func writeElements(w *jx.Writer, v value.Value, write func(*jx.Writer, value.Value)) {
	w.ArrStart()
	for element := range v.Elements() {
		separate(w)
		write(w, element)
	}
	w.ArrEnd()
}

// separate writes the comma before any member of an object or array but the first.
func separate(w *jx.Writer) {
	if last := w.Buf[len(w.Buf)-1]; last != '{' && last != '[' {
		w.Comma()
	}
}
