package term

import (
	"sort"

	"github.com/google/uuid"

	"time"

	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/cqltype"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/refusal"
)

const nanosPerMilli = int64(time.Millisecond)

// millis returns the time of a timeuuid, timestamp or date.
func millis(v value.Value) int64 {
	switch v.Kind() {
	case value.TimeUUID:
		return millisOf(uuid.UUID(v.Bytes()))
	case value.Date:
		return v.Integer() * cqltype.MillisPerDay
	default:
		return v.Integer()
	}
}

// instant returns a time as a date, a time of day, or a count of milliseconds of any other kind.
func instant(kind value.Kind, millis int64) (value.Value, error) {
	ofDay := (millis%cqltype.MillisPerDay + cqltype.MillisPerDay) % cqltype.MillisPerDay
	switch kind {
	case value.Date:
		return value.NewInteger(kind, (millis-ofDay)/cqltype.MillisPerDay)
	case value.Time:
		return value.NewInteger(kind, ofDay*nanosPerMilli)
	default:
		return value.NewInteger(kind, millis)
	}
}

func addClocks(l *library) {
	l.add("uuid", cqltype.UUID, func(s *Scope, _ []value.Value) (value.Value, error) {
		return value.NewUUID(value.UUID, s.draw(uuid.New))
	})
	for _, name := range []string{"now", "current_timeuuid"} {
		l.add(name, cqltype.TimeUUID, func(s *Scope, _ []value.Value) (value.Value, error) {
			return value.NewUUID(value.TimeUUID, s.timeUUID())
		})
	}
	for _, t := range []value.Type{cqltype.Timestamp, cqltype.Date, cqltype.Time} {
		l.add("current_"+t.String(), t, func(s *Scope, _ []value.Value) (value.Value, error) { return instant(t.Kind, millisOf(s.timeUUID())) })
	}
	// These are the least and the greatest of a millisecond, as the last bytes compare signed.
	l.add("min_timeuuid", cqltype.TimeUUID, func(_ *Scope, args []value.Value) (value.Value, error) {
		return value.NewUUID(value.TimeUUID, newTimeUUID(args[0].Integer()*ticksPerMilli+ticksTo1970, 0x8080808080808080))
	}, cqltype.Timestamp)
	l.add("max_timeuuid", cqltype.TimeUUID, func(_ *Scope, args []value.Value) (value.Value, error) {
		return value.NewUUID(value.TimeUUID, newTimeUUID((args[0].Integer()+1)*ticksPerMilli+ticksTo1970-1, 0x7f7f7f7f7f7f7f7f))
	}, cqltype.Timestamp)

	for _, from := range []value.Type{cqltype.TimeUUID, cqltype.Timestamp, cqltype.Date} {
		for name, to := range map[string]value.Type{"to_date": cqltype.Date, "to_timestamp": cqltype.Timestamp, "to_unix_timestamp": cqltype.Bigint} {
			compute := func(_ *Scope, args []value.Value) (value.Value, error) { return instant(to.Kind, millis(args[0])) }
			if from.Kind != to.Kind {
				l.add(name, to, compute, from)
			}
			if from.Kind != to.Kind && to.Kind != value.Bigint {
				l.add(castTo(to), to, compute, from)
			}
		}
	}
	l.alsoRunTogether("current_timeuuid", "current_timestamp", "current_date", "current_time", "min_timeuuid", "max_timeuuid", "to_date", "to_timestamp", "to_unix_timestamp")
}

func addCalendar(l *library) {
	for _, t := range []value.Type{cqltype.Timestamp, cqltype.Date} {
		for sign, times := range map[string]int64{"+": 1, "-": -1} {
			l.add(sign, t, func(_ *Scope, args []value.Value) (value.Value, error) {
				if err := checkPrecision(t.Kind, args[1]); err != nil {
					return nil, err
				}
				return instant(t.Kind, later(millis(args[0]), args[1], times))
			}, t, cqltype.Duration)
		}
	}
	for _, from := range []value.Type{cqltype.Timestamp, cqltype.TimeUUID, cqltype.Date} {
		to := cqltype.Timestamp
		if from.Kind == value.Date {
			to = from
		}
		compute := func(_ *Scope, args []value.Value) (value.Value, error) { return floor(to.Kind, args) }
		l.add("floor", to, compute, from, cqltype.Duration)
		l.add("floor", to, compute, from, cqltype.Duration, to)
	}
	l.add("floor", cqltype.Time, floorTime, cqltype.Time, cqltype.Duration)
}

func checkPrecision(kind value.Kind, duration value.Value) error {
	if _, _, nanos := duration.Duration(); nanos%nanosPerMilli != 0 || kind == value.Date && nanos != 0 {
		return refusal.Invalid("the duration is finer than a %s", kind)
	}
	return nil
}

// later adds a duration so many times. Past the end of a shorter month, it takes that's last day.
func later(millis int64, duration value.Value, times int64) int64 {
	months, days, nanos := duration.Duration()
	if months != 0 {
		t := time.UnixMilli(millis).UTC()
		moved := t.AddDate(0, int(int64(months)*times), 0)
		if moved.Day() != t.Day() {
			moved = moved.AddDate(0, 0, -moved.Day())
		}
		millis = moved.UnixMilli()
	}
	return millis + times*(int64(days)*cqltype.MillisPerDay+nanos/nanosPerMilli)
}

// floor returns the last time, up to the first argument, that is a whole number of the second after the third, or after 1970.
func floor(kind value.Kind, args []value.Value) (value.Value, error) {
	at, start := millis(args[0]), int64(0)
	if len(args) > 2 {
		start = millis(args[2])
	}
	months, days, nanos := args[1].Duration()
	if err := checkPrecision(kind, args[1]); err != nil {
		return nil, err
	}
	if start > at || months < 0 || days < 0 || nanos < 0 {
		return nil, refusal.Invalid("floor() takes no negative duration, and no time that is before its starting time")
	}
	shortest := (28*int64(months)+int64(days))*cqltype.MillisPerDay + nanos/nanosPerMilli
	if shortest == 0 {
		return instant(kind, at)
	}
	past := sort.Search(int((at-start)/shortest)+1, func(times int) bool { return later(start, args[1], int64(times)) > at })
	return instant(kind, later(start, args[1], int64(past-1)))
}

func floorTime(_ *Scope, args []value.Value) (value.Value, error) {
	months, days, nanos := args[1].Duration()
	if months != 0 || days != 0 || nanos < 0 || nanos > cqltype.MillisPerDay*nanosPerMilli {
		return nil, refusal.Invalid("for a time of day, floor() takes a duration of up to a day")
	}
	return value.NewInteger(value.Time, args[0].Integer()-args[0].Integer()%max(nanos, 1))
}
