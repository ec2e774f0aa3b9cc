package indexdef

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/hengedb/henge/cmd/henge/internal/rates"
	"github.com/hengedb/henge/cmd/henge/internal/syntax"
	"github.com/hengedb/henge/cmd/henge/internal/terminal"
	"github.com/hengedb/henge/pkg/api/hengev1"
)

// Title is like "index by_year" or "view best".
func Title(index *hengev1.Index) string {
	if index.GetKind() == hengev1.IndexKind_INDEX_KIND_VIEW {
		return "view " + index.GetName()
	}
	return "index " + index.GetName()
}

// Grid has a line for each index of the tables, and names those if it is told to.
func Grid(nameTables bool, tables ...*hengev1.Table) [][]string {
	grid := [][]string{{"TABLE", "INDEX", "KIND", "KEY", "SORT", "HOLDS", "STATE", "CAPACITY", "WHERE"}}
	for _, table := range tables {
		for _, index := range table.GetIndexes() {
			var of, capacity, where string
			if nameTables {
				of = table.GetName()
			}
			if index.GetCapacity() != nil {
				capacity = rates.Describe(index.GetCapacity())
			}
			if index.GetWhere() != nil {
				where = syntax.FormatCondition(index.GetWhere())
			}
			grid = append(grid, []string{
				of, index.GetName(), lowered(index.GetKind(), "INDEX_KIND_"), keyList(index.GetPartitionKey()), keyList(index.GetSortKey()),
				holds(index), State(index.GetStatus()), capacity, where,
			})
		}
	}
	return terminal.WithoutEmptyColumns(grid)
}

func keyList(keys []*hengev1.IndexKey) string {
	words := make([]string, len(keys))
	for i, key := range keys {
		if words[i] = keyName(key); key.GetType() != "" {
			words[i] += ":" + key.GetType()
		}
		if key.GetDescending() {
			words[i] += " descending"
		}
	}
	return strings.Join(words, ", ")
}

func keyName(key *hengev1.IndexKey) string {
	if key.GetPart() == hengev1.Part_PART_UNSPECIFIED {
		return key.GetColumn()
	}
	return lowered(key.GetPart(), "PART_") + "(" + key.GetColumn() + ")"
}

func lowered(constant fmt.Stringer, prefix string) string {
	return strings.ToLower(strings.TrimPrefix(constant.String(), prefix))
}

func holds(index *hengev1.Index) string {
	if index.GetProjection() == hengev1.Projection_PROJECTION_ALL {
		return "all"
	}
	return strings.Join(append([]string{"keys"}, index.GetColumns()...), ", ")
}

// State is like "building, 40%", "ready" or "ready, 3 left out".
func State(status *hengev1.IndexStatus) string {
	state := "ready"
	if status.GetBuilding() {
		state = fmt.Sprintf("building, %d%%", int(100*status.GetProgress()))
	}
	if skipped := status.GetRowsSkipped(); skipped > 0 {
		state += fmt.Sprintf(", %s left out", humanize.Comma(int64(skipped)))
	}
	return state
}
