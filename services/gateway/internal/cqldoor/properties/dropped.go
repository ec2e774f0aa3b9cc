package properties

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/hengedb/henge/services/gateway/internal/cqldoor/layout"
)

const droppedPrefix = prefix + "dropped."

// DroppedColumn is one that CQL has dropped from a table. It is still listed once a column has its name again.
type DroppedColumn struct {
	Name string `json:"-"`
	// Type is as CQL writes it, with tuples in place of user types.
	Type string `json:"type"`
	// Stored is the same, as value.ParseType reads it.
	Stored string `json:"stored"`
	Static bool   `json:"static,omitempty"`
	// Millis is when, since 1970.
	Millis int64 `json:"millis"`
}

// Option returns the one of its table that records it.
func (c DroppedColumn) Option() (name, text string) { return droppedPrefix + c.Name, Encode(c) }

// DroppedColumns returns a table's, in the order of their names.
func DroppedColumns(t *layout.Table) (columns []DroppedColumn) {
	for option, text := range Options(t) {
		var c DroppedColumn
		var is bool
		if c.Name, is = strings.CutPrefix(option, droppedPrefix); is && json.Unmarshal([]byte(text), &c) == nil {
			columns = append(columns, c)
		}
	}
	slices.SortFunc(columns, func(a, b DroppedColumn) int { return strings.Compare(a.Name, b.Name) })
	return columns
}
