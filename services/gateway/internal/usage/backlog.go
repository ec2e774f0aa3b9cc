package usage

import (
	"math"

	"github.com/hengedb/henge/pkg/api/clusterv1"
)

// Times here are in seconds.
const (
	minute = 60
	hour   = 60 * minute
	day    = 24 * hour
)

// backlogEntries is how many a backlog holds before it is folded.
const backlogEntries = 50_000

func floor(at, length int64) int64 { return at - at%length }

type entryKey struct {
	keyspace, table, index, principal string
	minute                            int64
}

// backlog is the usage that is in no report yet.
type backlog struct {
	entries map[entryKey]sums
	// folded is how many entries the last fold left.
	folded int
}

func (b *backlog) add(key entryKey, more sums) {
	if b.entries == nil {
		b.entries = map[entryKey]sums{}
	}
	b.entries[key] = b.entries[key].plus(more)
}

// take removes some entries, and returns them.
func (b *backlog) take(most int) (taken []*clusterv1.Charged) {
	for key, s := range b.entries {
		if len(taken) == most {
			return taken
		}
		taken = append(taken, &clusterv1.Charged{
			Account: &clusterv1.Account{Keyspace: key.keyspace, Table: key.table, Index: key.index, Principal: key.principal},
			Minute:  key.minute, ReadHalves: int64(s.cost.Read), WriteHalves: int64(s.cost.Write), Requests: s.requests, Throttled: s.throttled,
		})
		delete(b.entries, key)
	}
	*b = backlog{} // A map never shrinks.
	return taken
}

// fold halves a backlog that is too long, and reports whether it was. It moves usage to the first minute
// of its hour or its day, and drops none, so the least that it can leave is one entry for each account.
func (b *backlog) fold(now int64) bool {
	if len(b.entries) <= max(backlogEntries, 2*b.folded) {
		return false
	}
	earliest := int64(math.MaxInt64)
	for key := range b.entries {
		earliest = min(earliest, key.minute)
	}
	before := func(end, length int64) func(int64) int64 {
		return func(at int64) int64 {
			if at < end {
				return floor(at, length)
			}
			return at
		}
	}
	for _, move := range []func(int64) int64{
		before(floor(now, hour), hour), before(math.MaxInt64, hour),
		before(floor(now, day), day), before(math.MaxInt64, day),
		func(int64) int64 { return floor(earliest, day) },
	} {
		var shorter backlog
		for key, s := range b.entries {
			key.minute = move(key.minute)
			shorter.add(key, s)
		}
		if b.entries, b.folded = shorter.entries, len(shorter.entries); b.folded <= backlogEntries/2 {
			break
		}
	}
	return true
}
