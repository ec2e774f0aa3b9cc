package workload

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/fault"
)

// bank is a Counters whose first operation misbehaves.
type bank struct {
	Target
	// The first operation is debited and credited this many times, and answers with firstErr.
	debits, credits int64
	firstErr        error

	mu     sync.Mutex
	counts map[uint64]int64
}

func (b *bank) Transfer(_ context.Context, from, to uint64) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	err := b.firstErr
	b.counts[from] -= b.debits
	b.counts[to] += b.credits
	b.debits, b.credits, b.firstErr = 1, 1, nil
	return err
}

func (b *bank) Increment(ctx context.Context, key uint64) error {
	const elsewhere = maxRecords
	return b.Transfer(ctx, elsewhere, key)
}

func (b *bank) ReadAndTransfer(ctx context.Context, from, to uint64) error {
	return b.Transfer(ctx, from, to)
}

func (b *bank) Count(_ context.Context, key uint64) (int64, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.counts[key], nil
}

func TestFinalCountsAreChecked(t *testing.T) {
	unknown, refused := fault.New(fault.OutcomeUnknown, "unknown"), fault.New(fault.Unavailable, "refused")
	for name, scenario := range map[string]struct {
		mix   Mix
		bank  *bank
		wrong bool
	}{
		"sound":               {Increments, &bank{credits: 1}, false},
		"lost":                {HotIncrements, &bank{}, true},
		"repeated":            {Increments, &bank{credits: 2}, true},
		"unknown and lost":    {HotIncrements, &bank{firstErr: unknown}, false},
		"unknown and applied": {Transfers, &bank{debits: 1, credits: 1, firstErr: unknown}, false},
		"refused but applied": {InteractiveTransfers, &bank{debits: 1, credits: 1, firstErr: refused}, true},
		"unknown and torn":    {Transfers, &bank{debits: 1, firstErr: unknown}, true},
	} {
		scenario.bank.counts = map[uint64]int64{}
		result, err := Run(t.Context(), scenario.bank, Config{
			Mix: scenario.mix, Records: 5, RowBytes: headerBytes, Concurrency: 2, Duration: 100 * time.Millisecond,
		})
		require.NoError(t, err, name)
		require.Equal(t, scenario.wrong, result.Errors[WrongReply].Count > 0, name)
	}
}
