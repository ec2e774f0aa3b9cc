package workload

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/hengedb/henge/pkg/fault"
)

// ledger works out what each counter must hold, from the outcomes of the operations on it.
type ledger struct {
	mu       sync.Mutex
	expected map[uint64]bounds
}

// bounds differ by the operations whose outcome is unknown.
type bounds struct{ least, most int64 }

func (l *ledger) record(key uint64, amount int64, outcome error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	b := l.expected[key]
	switch {
	case outcome == nil:
		b = bounds{b.least + amount, b.most + amount}
	case fault.Is(outcome, fault.OutcomeUnknown):
		b = bounds{b.least + min(amount, 0), b.most + max(amount, 0)}
	}
	l.expected[key] = b
}

func (w *worker) increment(ctx context.Context, key uint64) error {
	err := w.counters.Increment(ctx, key)
	w.ledger.record(key, 1, err)
	return err
}

func (w *worker) transfer(ctx context.Context, from uint64, move func(ctx context.Context, from, to uint64) error) error {
	to := (from + 1 + w.random.Uint64N(w.config.Records-1)) % w.config.Records
	err := move(ctx, from, to)
	w.ledger.record(from, -1, err)
	w.ledger.record(to, 1, err)
	return err
}

// audit reads every counter that the run touched, once the workers have stopped. A worker gives
// up at its first failure to read, so that an outage cannot make this last.
func (p *phase) audit(ctx context.Context) {
	touched := slices.Collect(maps.Keys(p.ledger.expected))
	var next, total, read atomic.Int64
	p.each(func(*worker) {
		for i := next.Add(1) - 1; i < int64(len(touched)); i = next.Add(1) - 1 {
			count, err := p.counters.Count(ctx, touched[i])
			if err != nil {
				p.tally.recordFailure(err)
				return
			}
			total.Add(count)
			read.Add(1)
			p.tally.recordFailure(p.ledger.expected[touched[i]].check(touched[i], count))
		}
	})
	if read.Load() == int64(len(touched)) && !p.config.Mix.Has(Increment) && total.Load() != 0 {
		p.tally.recordFailure(fmt.Errorf("%w: transfers changed the total by %d", errWrongReply, total.Load()))
	}
}

func (b bounds) check(key uint64, count int64) error {
	if count < b.least || count > b.most {
		return fmt.Errorf("%w: counter %d is %d, and its operations make it from %d to %d", errWrongReply, key, count, b.least, b.most)
	}
	return nil
}
