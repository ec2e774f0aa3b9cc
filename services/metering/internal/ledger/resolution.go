package ledger

import "github.com/hengedb/henge/pkg/api/hengev1"

// Times in this package are in seconds, and days are UTC's.
const (
	minute = 60
	hour   = 60 * minute
	day    = 24 * hour

	// endOfTime is the start of the year 10000.
	endOfTime = 253_402_300_800
	// tokenLife is how long after its first page a read may go on.
	tokenLife = hour
)

// resolution is one of the three in which every charge is kept.
type resolution struct {
	name string
	// length is a row's, and bucket a partition's.
	length, bucket int64
	// kept is 0 for ever.
	kept  int64
	finer *resolution
}

var (
	minutes = &resolution{name: "minute", length: minute, bucket: hour, kept: 2 * day}
	hours   = &resolution{name: "hour", length: hour, bucket: day, kept: 90 * day, finer: minutes}
	days    = &resolution{name: "day", length: day, bucket: 32 * day, finer: hours}

	resolutionOf = map[hengev1.Period]*resolution{
		hengev1.Period_PERIOD_MINUTE: minutes, hengev1.Period_PERIOD_HOUR: hours, hengev1.Period_PERIOD_DAY: days,
	}
)

// oldest returns the start of the rows that can be read: whole buckets.
func (r *resolution) oldest(now int64) int64 {
	if r.kept == 0 {
		return 0
	}
	return floor(max(now-r.kept, 0), r.bucket)
}

// ttl outlasts every read that may use a row.
func (r *resolution) ttl() uint32 {
	if r.kept == 0 {
		return 0
	}
	return uint32(r.kept + r.bucket + tokenLife)
}

// finestAt returns the finest resolution that is still kept of a time.
func finestAt(at, now int64) *resolution {
	r := days
	for r.finer != nil && at >= r.finer.oldest(now) {
		r = r.finer
	}
	return r
}

func floor(at, length int64) int64   { return at - at%length }
func ceiling(at, length int64) int64 { return floor(at+length-1, length) }
