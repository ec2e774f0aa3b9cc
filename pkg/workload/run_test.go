package workload

import (
	"context"
	"math"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/fault"
)

// memory is a Target on which each request takes a millisecond of synctest's clock.
type memory struct {
	rows sync.Map
	// distort changes what a read returns, and beforeWrite may delay or fail a write.
	distort     func(key uint64, row []byte) []byte
	beforeWrite func() error
}

func (m *memory) Write(_ context.Context, key uint64, row []byte) error {
	time.Sleep(time.Millisecond)
	if m.beforeWrite != nil {
		if err := m.beforeWrite(); err != nil {
			return err
		}
	}
	m.rows.Store(key, slices.Clone(row))
	return nil
}

func (m *memory) Read(_ context.Context, key uint64) ([]byte, error) {
	time.Sleep(time.Millisecond)
	return m.row(key), nil
}

func (m *memory) Scan(_ context.Context, first, last uint64) (rows [][]byte, _ error) {
	time.Sleep(time.Millisecond)
	for key := first; key <= last; key++ {
		if row := m.row(key); row != nil {
			rows = append(rows, row)
		}
	}
	return rows, nil
}

func (m *memory) row(key uint64) []byte {
	stored, _ := m.rows.Load(key)
	row, _ := stored.([]byte)
	if m.distort != nil {
		return m.distort(key, slices.Clone(row))
	}
	return row
}

var mixesOfRows = slices.DeleteFunc(slices.Clone(Mixes), Mix.NeedsCounters)

func configOf(mix Mix) Config {
	return Config{Mix: mix, Records: 200, RowBytes: 43, Concurrency: 4, Duration: time.Second, Seed: 1}
}

func loadAndRun(t *testing.T, target Target, config Config) (result Result) {
	synctest.Test(t, func(t *testing.T) {
		if config.Mix.NeedsLoad() {
			loaded, err := Load(t.Context(), target, config)
			require.NoError(t, err)
			require.EqualValues(t, config.Records, loaded.Count)
		}
		var err error
		result, err = Run(t.Context(), target, config)
		require.NoError(t, err)
	})
	return result
}

func TestMixesKeepTheirShares(t *testing.T) {
	for _, mix := range mixesOfRows {
		result := loadAndRun(t, &memory{}, configOf(mix))
		require.Empty(t, result.Errors, mix.Name)
		require.Len(t, result.Operations, len(mix.shares))
		for _, share := range mix.shares {
			i := slices.IndexFunc(result.Operations, func(o OperationResult) bool { return o.Operation == share.operation })
			require.InDelta(t, share.percent, 100*result.Operations[i].Count/result.Count, 4, mix.Name)
		}
	}
}

func TestWrongRepliesAreCaught(t *testing.T) {
	for name, distort := range map[string]func(uint64, []byte) []byte{
		"lost":      func(uint64, []byte) []byte { return nil },
		"truncated": func(_ uint64, row []byte) []byte { return row[:8] },
		"flipped":   func(_ uint64, row []byte) []byte { row[len(row)-1]++; return row },
		"misplaced": func(key uint64, row []byte) []byte { fillRow(row, key+1, 0); return row },
	} {
		for _, mix := range mixesOfRows {
			config := configOf(mix)
			config.Duration = 10 * time.Millisecond
			require.NotZero(t, loadAndRun(t, &memory{distort: distort}, config).Errors[WrongReply].Count, "%s in %s", name, mix.Name)
		}
	}
}

func TestWeakReadsMayMissRows(t *testing.T) {
	config := configOf(Mixes[0])
	config.WeakReads = true
	result := loadAndRun(t, &memory{distort: func(uint64, []byte) []byte { return nil }}, config)
	require.Empty(t, result.Errors)
	require.NotZero(t, result.MissedRows)
}

func TestErrorsAreCountedByReasonAndStopALoad(t *testing.T) {
	target := &memory{beforeWrite: func() error { return fault.New(fault.Overloaded, "busy") }}
	result := loadAndRun(t, target, configOf(WriteOnly))
	require.Equal(t, map[string]Failure{"OVERLOADED": {Count: 4000, Example: "busy"}}, result.Errors)
	require.Zero(t, result.PerSecond)

	loaded, err := Load(t.Context(), target, configOf(WriteOnly))
	require.True(t, fault.Is(err, fault.Overloaded))
	require.LessOrEqual(t, loaded.Failed(), int64(4))
}

func TestAFixedRateChargesAStallToTheRequestsBehindIt(t *testing.T) {
	stall := sync.OnceFunc(func() { time.Sleep(500 * time.Millisecond) })
	config := configOf(WriteOnly)
	config.Concurrency, config.Rate = 1, 200
	result := loadAndRun(t, &memory{beforeWrite: func() error { stall(); return nil }}, config)
	require.EqualValues(t, 200, result.Count)
	require.Zero(t, result.Unsent)
	require.Greater(t, result.Operations[0].P50, 100.0)
}

func TestARateBeyondTheTargetStillEndsOnTime(t *testing.T) {
	config := configOf(WriteOnly)
	config.Rate = 10_000
	result := loadAndRun(t, &memory{}, config)
	require.InDelta(t, 1, result.Seconds, 0.01)
	require.EqualValues(t, 10_000, result.Count+int64(result.Unsent))
}

func TestBadSettingsAreRefused(t *testing.T) {
	for _, spoil := range []func(*Config){
		func(c *Config) { c.Mix = Mix{} },
		func(c *Config) { c.Distribution = "normal" },
		func(c *Config) { c.Records = 0 },
		func(c *Config) { c.RowBytes = headerBytes - 1 },
		func(c *Config) { c.Concurrency = 0 },
		func(c *Config) { c.Duration = 0 },
		func(c *Config) { c.Rate = -1 },
		func(c *Config) { c.Rate = math.NaN() },
	} {
		config := configOf(WriteOnly)
		spoil(&config)
		_, err := Run(t.Context(), &memory{}, config)
		require.Error(t, err)
	}
}
