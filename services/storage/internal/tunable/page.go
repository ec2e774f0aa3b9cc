package tunable

import (
	"bytes"
	"slices"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/expr"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/pkg/paging"
	"github.com/hengedb/henge/pkg/record"
	"github.com/hengedb/henge/pkg/schema"
)

// pageBuilder turns successive views into one page of filtered, projected rows.
type pageBuilder struct {
	table *schema.Table
	read  *clusterv1.Read
	now   int64
	page  *clusterv1.Page
	// rowSeen is whether a live row was met in the partition where the next view starts.
	rowSeen bool
	// repeated is the size of the statics that rows have been given. It counts as work.
	repeated uint64
}

func newPageBuilder(table *schema.Table, read *clusterv1.Read, now int64) *pageBuilder {
	spent := &clusterv1.Work{Entries: read.Spent.GetEntries(), Bytes: read.Spent.GetBytes()}
	return &pageBuilder{table: table, read: read, now: now, rowSeen: read.RowSeen, page: &clusterv1.Page{Spent: spent}}
}

// add takes the rows of a view, and reports whether the page needs the next one.
func (b *pageBuilder) add(v *view) (more bool, err error) {
	for _, entry := range v.entries {
		b.page.Spent.Entries++
		b.page.Spent.Bytes += uint64(len(entry.Key) + len(entry.Record))
	}
	seenAtStart := b.rowSeen
	b.rowSeen = false
	for entries := v.entries; len(entries) > 0; {
		var p partition
		if p, entries, err = cutPartition(b.table, entries, v.start, b.now); err != nil {
			return false, err
		}
		seen := len(p.rows) > 0 || seenAtStart && bytes.HasPrefix(v.start, p.head)
		if bytes.HasPrefix(v.stop, p.head) {
			b.rowSeen = seen
		} else if !seen && b.read.StaticsAlone && len(p.statics.Cells) > 0 {
			p.rows = []row{{key: p.head}}
		}
		if b.read.Span.Reverse {
			slices.Reverse(p.rows)
		}
		for i, r := range p.rows {
			if b.take(p, r); b.full() {
				if i+1 < len(p.rows) || len(entries) > 0 || len(v.stop) > 0 {
					b.page.Next = paging.After(b.read.Span, r.key)
				}
				return false, nil
			}
		}
	}

	if len(v.stop) > 0 && paging.Exhausted(b.page.Spent) {
		b.page.Next = &clusterv1.Cursor{Key: v.stop, RowSeen: b.rowSeen}
	}
	return len(v.stop) > 0 && b.page.Next == nil, nil
}

func (b *pageBuilder) full() bool {
	return len(b.page.Rows) >= int(b.read.Limit) || b.repeated >= limits.PageBytes
}

func (b *pageBuilder) take(p partition, r row) {
	if len(p.statics.Cells) > 0 {
		r.live = record.Merge(r.live, p.statics)
		b.repeated += uint64(p.staticBytes)
		b.page.Spent.Bytes += uint64(p.staticBytes)
	}
	if b.read.Filter != nil && !expr.Holds(b.read.Filter, b.table.Row(r.key, r.live)) {
		return
	}
	if b.read.Projected {
		r.live.Cells = slices.DeleteFunc(r.live.Cells, func(cell record.Cell) bool {
			_, wanted := slices.BinarySearchFunc(b.read.Columns, cell.Column, bytes.Compare)
			return !wanted
		})
	}
	b.page.Rows = append(b.page.Rows, &clusterv1.Entry{Key: r.key, Record: r.live.Encode()})
}
