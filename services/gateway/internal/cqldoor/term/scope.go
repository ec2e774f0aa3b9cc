package term

import (
	"github.com/google/uuid"

	"crypto/rand"
	"encoding/binary"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/refusal"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/statement"
)

// Scope is what terms are computed from. It is for one goroutine.
type Scope struct {
	// Values has one for each marker.
	Values []statement.Value
	Now    time.Time
	// Drawn has what clocks and random sources have given outside a selector. After Rewind they give that again, so that
	// another try, or another page, means the same.
	Drawn []uuid.UUID
	used  int
	// handled counts the bytes that terms have taken and given, since Rewind or NextRow.
	handled int

	// Row is the one that selectors see, and Totals the results of their aggregates.
	Row    Row
	Totals []value.Value
}

// Row is one of a table. The zero Row has only nulls.
type Row struct {
	Fields schema.Row
	Page   interface {
		Stamps(row int, column string) ([]schema.Stamp, error)
	}
	Index int
}

// Match returns a value for each marker. They go by the names of the variables, if they have any, and otherwise in order.
func Match(markers []string, variables func() []Variable, values []statement.Value, names []string) ([]statement.Value, error) {
	if names == nil {
		if len(values) != len(markers) {
			return nil, refusal.Invalid("Invalid amount of bind variables: there were %d markers in the statement, but %d values", len(markers), len(values))
		}
		return values, nil
	}
	byName := make(map[string]statement.Value, len(names))
	for i, name := range slices.Backward(names) {
		byName[name] = values[i]
	}
	matched := make([]statement.Value, len(markers))
	for _, variable := range variables() {
		v, given := byName[variable.Name]
		if matched[variable.Marker] = v; !given {
			return nil, refusal.Invalid("Invalid amount of bind variables: no value is named %s", variable.Name)
		}
	}
	return matched, nil
}

// Rewind goes back to the first of Drawn.
func (s *Scope) Rewind() { s.used, s.handled = 0, 0 }

// NextRow lets terms do as much work again.
func (s *Scope) NextRow() { s.handled = 0 }

// maxHandled bounds the time and memory of a statement that names one large value many times.
const maxHandled = 16 * limits.ValueBytes

var errTooMuch = refusal.Invalid("all that a statement computes takes at most %d bytes, or as many for each row that it reads", maxHandled)

// handle takes a nil Scope, as constants are computed with.
func (s *Scope) handle(bytes int) error {
	if s == nil {
		return nil
	}
	if s.handled += bytes; s.handled > maxHandled {
		return errTooMuch
	}
	return nil
}

func (s *Scope) draw(fresh func() uuid.UUID) uuid.UUID {
	if s.Row.Fields != nil {
		return fresh()
	}
	if s.used == len(s.Drawn) {
		s.Drawn = append(s.Drawn, fresh())
	}
	s.used++
	return s.Drawn[s.used-1]
}

// A timeuuid counts ticks of 100 ns from 1582.
const (
	ticksPerMilli = 10_000
	ticksTo1970   = 0x01B21DD213814000
)

var (
	lastTick atomic.Int64
	// node tells this process's timeuuids from any other's. Its multicast bit says that it is no network card's address.
	node = sync.OnceValue(func() uint64 {
		var random [8]byte
		_, _ = rand.Read(random[:]) // It never fails.
		return binary.BigEndian.Uint64(random[:])>>2 | 1<<63 | 1<<40
	})
)

// timeUUID draws one that is later than any before it.
func (s *Scope) timeUUID() uuid.UUID {
	return s.draw(func() uuid.UUID {
		for {
			last := lastTick.Load()
			if tick := max(s.Now.UnixMicro()*10+ticksTo1970, last+1); lastTick.CompareAndSwap(last, tick) {
				return newTimeUUID(tick, node())
			}
		}
	})
}

func newTimeUUID(tick int64, rest uint64) (id uuid.UUID) {
	binary.BigEndian.PutUint64(id[:], uint64(tick)<<32|uint64(tick)>>32&0xffff<<16|0x1000|uint64(tick)>>48&0x0fff)
	binary.BigEndian.PutUint64(id[8:], rest)
	return id
}

func millisOf(id uuid.UUID) int64 { return int64(id.Time())/ticksPerMilli - ticksTo1970/ticksPerMilli }
