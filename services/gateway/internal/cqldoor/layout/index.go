package layout

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/schema"
)

// Index is one that CQL can use: of one column, and with its rows in the order of a scan.
type Index struct {
	Name   string
	Column *Column
	Part   hengev1.Part
	// Attached is set if it was created as a storage-attached index, which answers more than one of Cassandra's older kind.
	Attached bool
	Options  map[string]string
	// Stored is nil for one that Henge cannot keep, such as of a static column. Its queries scan.
	Stored *schema.Index
}

// AttachedOption is set, to the name that its statement gave the class, among the options of an Attached index.
const AttachedOption = "cql.attached"

// UnkeptPrefix and an index's name make the option of a table that has an Unkept in JSON.
const UnkeptPrefix = "cql.index."

// Unkept is the definition of an index that has no entries.
type Unkept struct {
	Column  string            `json:"column"`
	Part    hengev1.Part      `json:"part,omitempty"`
	Options map[string]string `json:"options,omitempty"`
}

// indexesOf returns them in the order of their names.
func indexesOf(t *Table) (indexes []*Index) {
	add := func(name string, d Unkept, stored *schema.Index) {
		// Another door may have dropped the column of one that is not kept.
		if column, err := t.Column(d.Column); err == nil && (d.Part == hengev1.Part_PART_UNSPECIFIED || column.Type.Collection()) {
			indexes = append(indexes, &Index{Name: name, Column: column, Part: d.Part, Attached: d.Options[AttachedOption] != "", Options: d.Options, Stored: stored})
		}
	}
	for _, ix := range t.Stored.Indexes {
		if d := ix.Definition; !t.Stored.Ordered() || d.InScanOrder && d.KeepsEmpty && len(ix.Keys) == 1 {
			add(d.Name, Unkept{d.PartitionKey[0].Column, d.PartitionKey[0].Part, d.Options}, ix)
		}
	}
	for option, text := range t.Stored.Definition.Options {
		var d Unkept
		if name, is := strings.CutPrefix(option, UnkeptPrefix); is && json.Unmarshal([]byte(text), &d) == nil {
			add(name, d, nil)
		}
	}
	slices.SortFunc(indexes, func(a, b *Index) int { return strings.Compare(a.Name, b.Name) })
	return indexes
}
