// Package changes writes out a table's stream, and keeps the place that it has got to.
package changes

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/hengedb/henge/cmd/henge/internal/rowjson"
	"github.com/hengedb/henge/cmd/henge/internal/tabledef"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/value"
)

const timeLayout = "2006-01-02T15:04:05.000000Z"

// Change is one of a stream's, ready to print.
type Change struct {
	table      *tabledef.Table
	time, kind string
	expired    bool
	// before and after are nil where there was no row.
	key, before, after tabledef.Row
}

// FromProto converts a change of the public API.
func FromProto(table *tabledef.Table, change *hengev1.RowChange) (c Change, err error) {
	convert := func(row *hengev1.Row) tabledef.Row {
		if row == nil {
			return nil
		}
		converted, failure := tabledef.RowFromProto(row)
		err = cmp.Or(err, failure)
		return converted
	}
	c = Change{table: table, time: time.UnixMicro(change.GetTime()).UTC().Format(timeLayout), kind: "update", expired: change.GetExpired()}
	c.key, c.before, c.after = convert(change.GetKey()), convert(change.GetOld()), convert(change.GetNew())
	if c.after == nil {
		c.kind = "delete"
	} else if c.before == nil {
		c.kind = "insert"
	}
	return c, err
}

// AppendJSON appends a line whose rows are in the typed form, which loses nothing.
func (c Change) AppendJSON(line []byte) []byte {
	line = fmt.Appendf(line, `{"time":%q,"kind":%q,"expired":%t`, c.time, c.kind, c.expired)
	for i, row := range []tabledef.Row{c.key, c.before, c.after} {
		if line = fmt.Appendf(line, `,%q:`, [...]string{"key", "old", "new"}[i]); row == nil {
			line = append(line, "null"...)
		} else {
			line = bytes.TrimSuffix(rowjson.Typed.AppendRow(line, row, c.table.Names(row)), []byte("\n"))
		}
	}
	return append(line, "}\n"...)
}

// AppendText appends a line with the key, and then the values that went, after a minus, and came, after a plus.
func (c Change) AppendText(line []byte) []byte {
	if line = fmt.Appendf(line, "%s  %s", c.time, c.kind); c.expired {
		line = append(line, " (expired)"...)
	}
	line = append(line, ' ')
	for _, name := range c.table.Key {
		line = appendColumn(line, " ", name, c.key[name])
	}
	both := tabledef.Row{}
	maps.Copy(both, c.before)
	maps.Copy(both, c.after)
	changed := slices.DeleteFunc(c.table.Names(both), func(name string) bool { return c.key[name] != nil || bytes.Equal(c.before[name], c.after[name]) })
	if len(changed) > 0 {
		line = append(line, ' ')
	}
	for _, name := range changed {
		line = appendColumn(appendColumn(line, " -", name, c.before[name]), " +", name, c.after[name])
	}
	return append(line, '\n')
}

var plainName = regexp.MustCompile(`^[\pL\pN_][\pL\pN_.-]*$`)

// appendColumn quotes text and unusual names, so that none can pass for another column or another change.
func appendColumn(line []byte, prefix, name string, v value.Value) []byte {
	if v == nil {
		return line
	}
	if !plainName.MatchString(name) {
		name = strconv.Quote(name)
	}
	return rowjson.AppendPlain(append(line, prefix+name+"="...), v)
}
