package record

import (
	"bytes"
	"slices"
)

func (c *Cell) dead(now int64) bool { return c.Value == nil || c.Expiry != 0 && c.Expiry <= now }

// NextExpiry returns the first time after now at which a cell expires, or 0.
func (r Record) NextExpiry(now int64) (next int64) {
	for i := range r.Cells {
		if expiry := r.Cells[i].Expiry; expiry > now && (next == 0 || expiry < next) {
			next = expiry
		}
	}
	return next
}

// DeadSince returns the earliest timestamp of what is worth purging at the time now, or zero. Replacing
// a row or a collection leaves a tombstone too, but that is not worth a rewrite while it has live cells.
func (r Record) DeadSince(isHead bool, now int64) (since Timestamp) {
	count := func(t Timestamp) {
		if since == 0 || t != 0 && t < since {
			since = t
		}
	}
	var lastLive *Cell
	for i := len(r.Cells) - 1; i >= 0; i-- {
		if cell := &r.Cells[i]; !cell.dead(now) {
			lastLive = cell
		} else if len(cell.Path) > 0 || lastLive == nil || !bytes.Equal(lastLive.Column, cell.Column) {
			count(cell.Time)
		}
	}
	if isHead || lastLive == nil {
		count(r.Deleted)
	}
	for _, deleted := range r.Ranges {
		count(deleted.Time)
	}
	return since
}

// Dead returns the record's tombstones from before a horizon, with the cells that have expired by now
// as tombstones too.
func (r Record) Dead(horizon Timestamp, now int64) (dead Record) {
	if r.Deleted < horizon {
		dead.Deleted = r.Deleted
	}
	dead.Ranges = slices.DeleteFunc(slices.Clone(r.Ranges), func(deleted Range) bool { return deleted.Time >= horizon })
	for _, cell := range r.Cells {
		if cell.dead(now) && cell.Time < horizon {
			dead.Cells = append(dead.Cells, Cell{Column: cell.Column, Path: cell.Path, Time: cell.Time})
		}
	}
	return dead
}

// Without returns the record without the tombstones of dead, and without its own cells that they hide.
// Later tombstones stay. It changes neither argument.
func (r Record) Without(dead Record) Record {
	left := Merge(r, Record{Deleted: dead.Deleted, Cells: dead.Cells})
	if left.Deleted == dead.Deleted {
		left.Deleted = 0
	}
	left.Cells = slices.DeleteFunc(left.Cells, func(cell Cell) bool {
		i, listed := slices.BinarySearchFunc(dead.Cells, cell, func(a, b Cell) int { return comparePlace(&a, &b) })
		return listed && dead.Cells[i].Time == cell.Time
	})
	if len(dead.Ranges) > 0 {
		left.Ranges = combineRanges(left.Ranges, dead.Ranges, func(stored, listed Timestamp) Timestamp {
			if stored <= listed {
				return 0
			}
			return stored
		})
	}
	return left
}

// OnlyMark reports whether the record is a head that says nothing but RangesDeleted.
func (r Record) OnlyMark() bool {
	return r.RangesDeleted != 0 && r.Deleted == 0 && len(r.Ranges) == 0 && len(r.Cells) == 0
}
