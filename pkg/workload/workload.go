// Package workload generates YCSB-style loads, checks the replies, and measures them. It knows a
// database only as a Target.
package workload

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/hengedb/henge/pkg/limits"
)

// Target is a database under load. It is called concurrently, and keeps no row that it is given.
type Target interface {
	// Write creates or replaces a row.
	Write(ctx context.Context, key uint64, row []byte) error
	// Read returns nil if there is no such row.
	Read(ctx context.Context, key uint64) ([]byte, error)
}

// Scanner is a Target that can also run workload E.
type Scanner interface {
	// Scan returns the rows with keys from first to last, both included, in order.
	Scan(ctx context.Context, first, last uint64) ([][]byte, error)
}

// Counters is a Target that can also run the mixes of increments and transfers. An operation that
// fails changed nothing, unless its reason is fault.OutcomeUnknown.
type Counters interface {
	// Increment adds one.
	Increment(ctx context.Context, key uint64) error
	// Transfer takes one from a counter and adds it to another, atomically.
	Transfer(ctx context.Context, from, to uint64) error
	// ReadAndTransfer does the same by reading both and writing both, in one transaction.
	ReadAndTransfer(ctx context.Context, from, to uint64) error
	// Count sees every acknowledged change, and is 0 before the first.
	Count(ctx context.Context, key uint64) (int64, error)
}

// Config describes a run.
type Config struct {
	Mix Mix
	// Distribution is empty for the mix's own.
	Distribution Distribution
	// Records is how many keys there are to choose from, before any inserts.
	Records  uint64
	RowBytes int
	// Concurrency is how many requests may be in flight.
	Concurrency int
	Duration    time.Duration
	// Rate is the operations to offer each second. At 0, each worker starts one as its last ends.
	Rate float64
	Seed uint64
	// WeakReads says that a read may miss an acknowledged write, so that it is not an error.
	WeakReads bool
	// OnEnd, if set, is called when the measured work has ended, before the final checks.
	OnEnd func()
}

const (
	maxRecords     = 1 << 40
	maxConcurrency = 100_000
	maxRate        = 1e9
)

// Check reports the first setting that is out of range.
func (c Config) Check() error {
	switch {
	case len(c.Mix.shares) == 0:
		return errors.New("choose a workload")
	case !slices.Contains([]Distribution{"", Uniform, Zipfian, Latest, Single}, c.Distribution):
		return fmt.Errorf("there is no distribution %q; use %s, %s, %s or %s", c.Distribution, Uniform, Zipfian, Latest, Single)
	case c.Records < 1 || c.Records > maxRecords:
		return fmt.Errorf("the number of records must be from 1 to %d", uint64(maxRecords))
	case c.Records < 2 && c.Mix.NeedsTransactions():
		return errors.New("a transfer needs at least 2 records")
	case c.RowBytes < headerBytes || c.RowBytes > limits.RowBytes:
		return fmt.Errorf("the row size must be from %d to %d bytes", headerBytes, limits.RowBytes)
	case c.Concurrency < 1 || c.Concurrency > maxConcurrency:
		return fmt.Errorf("the concurrency must be from 1 to %d", maxConcurrency)
	case c.Duration <= 0:
		return errors.New("the duration must be above zero, such as 10s")
	case c.Rate != 0 && (c.Rate*c.Duration.Seconds() < 1 || c.Rate > maxRate || math.IsNaN(c.Rate)):
		return fmt.Errorf("the rate must allow at least one operation, and at most %.0f a second; 0 means no limit", maxRate)
	}
	return nil
}
