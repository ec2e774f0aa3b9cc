package layout

import (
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
	// Stored is nil for one that Henge cannot keep, such as of a static column. Its queries scan.
	Stored *schema.Index
}

// AttachedOption is set, to anything, among the options of an Attached index.
const AttachedOption = "cql.attached"

func indexesOf(t *Table) (indexes []*Index) {
	for _, ix := range t.Stored.Indexes {
		d := ix.Definition
		if !t.Stored.Ordered() || d.InScanOrder && d.KeepsEmpty && len(ix.Keys) == 1 {
			column, _ := t.Column(d.PartitionKey[0].Column)
			indexes = append(indexes, &Index{Name: d.Name, Column: column, Part: d.PartitionKey[0].Part, Attached: d.Options[AttachedOption] != "", Stored: ix})
		}
	}
	return indexes
}
