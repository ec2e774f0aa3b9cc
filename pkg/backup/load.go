package backup

import (
	"context"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/record"
)

// A step's rows are few enough not to keep a range from its other work for long.
const loadEntries, loadBytes = 1000, 512 << 10

// load sends a part's rows, some at a time.
func (r *Restore) load(ctx context.Context, target *clusterv1.Target, entries []*clusterv1.Entry) (err error) {
	if _, kind, _ := keys.SplitTableID(target.TableId); kind == keys.TunableRows {
		if entries, err = inSlices(entries); err != nil {
			return err
		}
	}
	for len(entries) > 0 && err == nil {
		count, size := 1, entries[0].SizeVT()
		for ; count < min(len(entries), loadEntries); count++ {
			if size += entries[count].SizeVT(); size > loadBytes {
				break
			}
		}
		_, err = r.cluster.do(ctx, &step{Kind: &clusterv1.BackupStepRequest_Rows{Rows: &clusterv1.Load{Target: target, Entries: entries[:count]}}})
		entries = entries[count:]
	}
	return err
}

// inSlices divides the rows of a tunable table that have grown past what one request holds. The slices merge again.
func inSlices(entries []*clusterv1.Entry) (sliced []*clusterv1.Entry, _ error) {
	for _, entry := range entries {
		if len(entry.Record) <= loadBytes {
			sliced = append(sliced, entry)
			continue
		}
		row, err := record.Decode(entry.Record)
		if err != nil {
			return nil, err
		}
		const cellOverhead = 32
		for first, size, i := 0, 0, 0; i < len(row.Cells); i++ {
			cell := row.Cells[i]
			if size += cellOverhead + len(cell.Column) + len(cell.Path) + len(cell.Value) + len(cell.ExactKey); size >= loadBytes || i+1 == len(row.Cells) {
				sliced = append(sliced, &clusterv1.Entry{Key: entry.Key, Record: record.Record{ExactKey: row.ExactKey, Cells: row.Cells[first : i+1]}.Encode()})
				first, size = i+1, 0
			}
		}
	}
	return sliced, nil
}
