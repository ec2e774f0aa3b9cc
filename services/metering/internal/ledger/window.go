package ledger

import (
	"cmp"
	"time"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
)

// window is the time that a read covers: from since up to, but not including, until.
type window struct {
	since, until int64
	// period is nil for a total.
	period *resolution
}

// windowOf checks a request's bounds, and widens them to rows that are kept.
func windowOf(request *hengev1.UsageRequest, now int64) (window, error) {
	w := window{request.Since, cmp.Or(request.Until, endOfTime), resolutionOf[request.Period]}
	switch {
	case w.period == nil && request.Period != hengev1.Period_PERIOD_UNSPECIFIED:
		return w, fault.New(fault.InvalidRequest, "period %d is unknown; use MINUTE, HOUR or DAY, or none for a total", request.Period)
	case min(w.since, w.until) < 0 || max(w.since, w.until) > endOfTime:
		return w, fault.New(fault.InvalidRequest, "since and until are seconds from 1970 up to the year 9999, not %d and %d", request.Since, request.Until)
	case w.until < w.since:
		return w, fault.New(fault.InvalidRequest, "until (%s) is before since (%s); swap them", formatTime(w.until), formatTime(w.since))
	case w.period == nil:
		w.since, w.until = floor(w.since, finestAt(w.since, now).length), ceiling(w.until, finestAt(w.until, now).length)
		return w, nil
	}
	oldest := w.period.oldest(now)
	w.since, w.until = floor(cmp.Or(w.since, oldest), w.period.length), ceiling(w.until, w.period.length)
	if min(w.since, w.until) < oldest {
		return w, fault.New(fault.InvalidRequest, "usage by %s is kept for %d days, and now begins at %s; ask for a later time, or a longer period", w.period.name, w.period.kept/day, formatTime(oldest))
	}
	return w, nil
}

func formatTime(at int64) string { return time.Unix(at, 0).UTC().Format(time.RFC3339) }

// part is the rows of one partition that start from since up to until.
type part struct {
	resolution           *resolution
	bucket, since, until int64
}

// parts returns the coarsest rows that cover the window, each moment once. dayBuckets lists those that exist.
func (w window) parts(dayBuckets []int64, now int64) []part {
	if w.period == nil {
		return cover(days, w.since, w.until, dayBuckets)
	}
	if w.period != days {
		// A gateway's clock may be a little ahead.
		w.until = min(w.until, ceiling(now+hour, w.period.length))
	}
	return partsOf(w.period, w.since, w.until, dayBuckets)
}

// cover takes what it can in whole rows of a resolution, and the ends in finer ones.
func cover(r *resolution, since, until int64, dayBuckets []int64) []part {
	first, end := ceiling(since, r.length), floor(until, r.length)
	switch {
	case r.finer == nil:
		return partsOf(r, since, until, dayBuckets)
	case first >= end:
		return cover(r.finer, since, until, dayBuckets)
	}
	parts := append(cover(r.finer, since, first, dayBuckets), partsOf(r, first, end, dayBuckets)...)
	return append(parts, cover(r.finer, end, until, dayBuckets)...)
}

func partsOf(r *resolution, since, until int64, dayBuckets []int64) (parts []part) {
	take := func(bucket int64) {
		if max(since, bucket) < min(until, bucket+r.bucket) {
			parts = append(parts, part{r, bucket, since, until})
		}
	}
	if r == days {
		for _, bucket := range dayBuckets {
			take(bucket)
		}
		return parts
	}
	for bucket := floor(since, r.bucket); bucket < until; bucket += r.bucket {
		take(bucket)
	}
	return parts
}
