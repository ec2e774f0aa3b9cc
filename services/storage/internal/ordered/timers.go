package ordered

import (
	"bytes"
	"context"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/descriptor"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/leaders"
	"github.com/hengedb/henge/pkg/record"
	"github.com/hengedb/henge/pkg/schema"
)

// A timer only names a row to look at, so one that is out of date does no harm. Timers stay with the lower
// part of a split, which passes on those of the rows that have left it when they are due.

// timersAtOnce bounds the rows of one proposal.
var timersAtOnce = &clusterv1.Work{Entries: 256, Bytes: 256 << 10}

// dueOf returns when something of a stored row will next expire, or 0.
func (l *leader) dueOf(table *schema.Table, row record.Record) int64 {
	return record.Sooner(row.NextExpiry(0), table.Deadline(row, l.now()))
}

// now is the time that the range would log, without moving it on.
func (l *leader) now() int64 {
	clock, _ := l.term.Clock()
	return max(clock, l.term.AppliedTime())
}

func (l *leader) timerKey(table uint64, due int64, row []byte) []byte {
	return append(keys.Timers.Key(table, l.first(), due), row...)
}

func (l *leader) setTimer(d *derived, table uint64, row []byte, due int64) {
	if due != 0 {
		t := d.touch(l.feed(table))
		t.due, d.mutations = record.Sooner(t.due, due), append(d.mutations, &clusterv1.Mutation{Key: l.timerKey(table, due, row), Record: []byte{0}})
	}
}

// retime moves a row's timer.
func (l *leader) retime(d *derived, c rowChange) {
	if c.table.ExpiresBy == nil && c.old.NextExpiry(0) == 0 && c.next.NextExpiry(0) == 0 {
		return
	}
	before, after := l.dueOf(c.table, c.old), l.dueOf(c.table, c.next)
	if before != 0 && before != after {
		d.mutations = append(d.mutations, &clusterv1.Mutation{Key: l.timerKey(c.table.Id, before, c.Key)})
	}
	// Even one that has not moved is set: the row may be from before the table had an expiry column.
	l.setTimer(d, c.table.Id, c.Key, after)
}

// fire deals with the first of a table's timers that are due, and then with the next.
func (l *leader) fire(f *feed) {
	if f.firing || l.term.Backlog() != nil || f.sweep == nil && !l.beginSweep(f) {
		return
	}
	var own, foreign [][]byte
	walked, err := l.Engine.Walk(f.sweep, timersAtOnce, func(key, _ []byte) error {
		if descriptor.Contains(l.term.Under.Range, rowOfTimer(key)) {
			own = append(own, bytes.Clone(key))
		} else {
			foreign = append(foreign, bytes.Clone(key))
		}
		return nil
	})
	fired := func(err error) {
		if f.firing = false; err == nil {
			if f.sweep.Start = walked.Stop; walked.Stop == nil {
				f.sweep = nil
			}
			l.fire(f)
		}
		l.setAlarm()
	}
	if f.firing = true; err != nil {
		fired(err)
		return
	}
	l.lapse(context.Background(), rowsOfTimers(own), deletes(own), func(err error) {
		if err != nil || len(foreign) == 0 {
			fired(err)
		} else {
			l.passOn(f, foreign, fired)
		}
	})
}

// beginSweep reports false if no timer is due, or if the alarm must try again.
func (l *leader) beginSweep(f *feed) bool {
	now := l.now()
	if f.due == 0 || f.due > now {
		return false
	}
	next, err := l.firstAfter(keys.Timers, f.table, now)
	if err == nil {
		f.sweep, f.due = &clusterv1.Span{Start: l.timerKey(f.table, f.due, nil), End: l.timerKey(f.table, now+1, nil)}, next
	}
	return err == nil
}

// passOn has other ranges look at the rows of some timers, and then deletes those. If a range does not answer
// soon, they are set again for later, so that they do not hold up this range's own.
func (l *leader) passOn(f *feed, timers [][]byte, done func(error)) {
	rows, pause := rowsOfTimers(timers), alarmTicks*l.TickTime
	l.term.Go(func(ctx context.Context) {
		ctx, cancel := context.WithTimeout(ctx, pause)
		defer cancel()
		_, err := leaders.CallOwners(ctx, l.Leaders, rows, leaders.Itself, func(own [][]byte) *clusterv1.Lead {
			return &clusterv1.Lead{Kind: &clusterv1.Lead_Expire{Expire: &clusterv1.Expire{Keys: own}}}
		})
		l.term.Do(func(ended bool) {
			if ended {
				return
			}
			d, later := derived{mutations: deletes(timers)}, l.now()+pause.Microseconds()
			for i := 0; i < len(rows) && err != nil; i++ {
				l.setTimer(&d, f.table, rows[i], later)
			}
			l.propose(d, nil, done)
		})
	})
}

func rowOfTimer(timer []byte) []byte {
	_, row := keys.CutNumber(timer)
	return row
}

func rowsOfTimers(timers [][]byte) (rows [][]byte) {
	for _, timer := range timers {
		rows = append(rows, rowOfTimer(timer))
	}
	return rows
}

func deletes(doomed [][]byte) (mutations []*clusterv1.Mutation) {
	for _, key := range doomed {
		mutations = append(mutations, &clusterv1.Mutation{Key: key})
	}
	return mutations
}
