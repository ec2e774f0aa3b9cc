package main

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"time"

	"github.com/hengedb/henge/pkg/workload/scratch"
)

var (
	putLatency      = figure{"put, p50 ms", 2}
	oneRangeLatency = figure{"two rows of one range, p50 ms", 2}
	twoRangeLatency = figure{"two rows of two ranges, p50 ms", 2}
)

// measureTransactions makes the three kinds of write in turn, so that a slow spell weighs on all.
func measureTransactions(ctx context.Context, s settings, c *cluster) ([]reading, error) {
	table, err := newTable(ctx, c.henge, ordered)
	if err != nil {
		return nil, err
	}
	ring, err := describeRing(ctx, c.henge, keyspace)
	if err != nil {
		return nil, err
	}
	// Every write is to new rows, each a partition of its own.
	var last uint64
	fresh := func() uint64 { last++; return last }
	pair := func(together bool) []uint64 {
		first := fresh()
		for {
			if second := fresh(); (ring.rangeOf(table.Token(first)) == ring.rangeOf(table.Token(second))) == together {
				return []uint64{first, second}
			}
		}
	}

	figures := []figure{putLatency, oneRangeLatency, twoRangeLatency}
	latencies := make([]series, len(figures))
	warm := time.Now().Add(s.warmUp)
	for turn := 0; len(latencies[0]) == 0 || time.Since(warm) < s.duration; turn++ {
		measured := time.Now().After(warm)
		writes := [][]uint64{{fresh()}, pair(true), pair(false)}
		for step := range writes {
			// The order rotates, so that no kind always pays for what another left to finish.
			kind := (step + turn) % len(writes)
			latency, err := timeWrite(ctx, table, writes[kind], !measured)
			if err != nil {
				return nil, err
			}
			if measured {
				latencies[kind] = append(latencies[kind], latency.Seconds()*1000)
			}
		}
	}

	var readings []reading
	for kind, figure := range figures {
		readings = append(readings, reading{figure, latencies[kind].median()})
	}
	return readings, nil
}

// timeWrite puts one row, or several in a transaction.
func timeWrite(ctx context.Context, table *scratch.Table, keys []uint64, readBack bool) (latency time.Duration, err error) {
	row := make([]byte, rowBytes)
	rand.Read(row)
	began := time.Now()
	if len(keys) == 1 {
		err = table.Write(ctx, keys[0], row)
	} else {
		err = table.WriteTogether(ctx, keys, row)
	}
	latency = time.Since(began)

	for i := 0; readBack && err == nil && i < len(keys); i++ {
		var stored []byte
		if stored, err = table.Read(ctx, keys[i]); err == nil && !bytes.Equal(stored, row) {
			err = fmt.Errorf("row %d is not as it was written", keys[i])
		}
	}
	return latency, err
}
