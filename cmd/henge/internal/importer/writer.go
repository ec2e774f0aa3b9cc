package importer

import (
	"context"
	"fmt"

	"github.com/hengedb/henge/cmd/henge/internal/rowfile"
	"github.com/hengedb/henge/cmd/henge/internal/rowjson"
	"github.com/hengedb/henge/cmd/henge/internal/tabledef"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/limits"
)

// The most rows in flight, and about the most bytes.
const (
	windowRows  = 256
	windowBytes = 2 << 20
)

// writer keeps a window of puts in flight, and takes their outcomes in file order. Only the puts
// themselves run on other goroutines.
type writer struct {
	db      Database
	table   *tabledef.Table
	options *Options
	result  *Result
	seen    seenKeys
	// exported is set if the rows come from a table, where they may have outgrown one write.
	exported bool

	window []*pending
	bytes  int
	// inFlight holds the window's keys. None is in it twice.
	inFlight map[string]bool
	// failure is the first error that is not the fault of a row.
	failure error
}

// pending is a row whose outcome has not been counted yet.
type pending struct {
	rowfile.Position
	key string
	load
	repeated bool
	// done is closed once err is set. It is nil for a row that was rejected without being sent.
	done chan struct{}
	err  error
}

func write(ctx context.Context, db Database, table *tabledef.Table, file source, exported bool, options *Options, result *Result) error {
	w := &writer{db: db, table: table, exported: exported, options: options, result: result, inFlight: map[string]bool{}}
	defer w.seen.close()

	for next, err := range file.rows(table, Writing) {
		if err == nil {
			err = w.add(ctx, next)
		}
		if w.failure == nil {
			w.failure = err
		}
		if w.failure != nil {
			break
		}
	}
	for len(w.window) > 0 {
		w.settleOldest()
	}
	return w.failure
}

func (w *writer) add(ctx context.Context, next entry) error {
	p := &pending{Position: next.Position, err: next.err}
	if p.err == nil {
		if err := w.check(p, next.row); err != nil {
			return fmt.Errorf("keeping track of the file's keys: %w", err)
		}
	}
	// Concurrent writes to a key have no order, so a row waits until the earlier one is acknowledged.
	for len(w.window) >= windowRows || w.bytes > windowBytes || p.err == nil && w.inFlight[p.key] {
		w.settleOldest()
	}
	if w.failure != nil {
		return nil
	}
	w.window = append(w.window, p)
	if p.err != nil {
		return nil
	}

	w.bytes += p.bytes
	w.inFlight[p.key] = true
	p.done = make(chan struct{})
	if w.exported && !p.fits() {
		// Alone, since other rows of its partition would set the same static columns between its parts.
		for len(w.window) > 1 {
			w.settleOldest()
		}
		p.err = w.putInParts(ctx, next.row)
		close(p.done)
		return nil
	}
	columns := next.row.Proto()
	go func() {
		defer close(p.done)
		p.err = w.put(ctx, columns)
	}()
	return nil
}

func (w *writer) put(ctx context.Context, row map[string]*hengev1.Value) error {
	_, err := w.db.Put(ctx, &hengev1.PutRequest{Keyspace: w.options.Keyspace, Table: w.options.Table, Row: row, Consistency: w.options.Consistency})
	return err
}

// check fills in what the window needs to know of a row, or why it is rejected.
func (w *writer) check(p *pending, row tabledef.Row) error {
	for name, v := range row {
		p.load = p.plus(loadOf(w.table, name, v))
	}
	if p.bytes > limits.RowBytes && (!w.exported || w.table.GetMode() != hengev1.Mode_MODE_TUNABLE) {
		p.err = fmt.Errorf("the row is too large: it has %d bytes, and a row holds at most %d", p.bytes, limits.RowBytes)
		return nil
	}
	var key []byte
	if key, p.err = primaryKey(w.table, row); p.err != nil {
		return nil
	}
	earlier, repeated, err := w.seen.add(key, p.Position)
	p.key, p.repeated = string(key), repeated
	if repeated && !w.options.LastWins {
		p.err = fmt.Errorf("duplicate key: %s already has %s", earlier, rowjson.DescribeKey(w.table, row))
	}
	return err
}

func (w *writer) settleOldest() {
	p := w.window[0]
	w.window = w.window[1:]
	sent := p.done != nil
	if sent {
		<-p.done
		w.bytes -= p.bytes
		delete(w.inFlight, p.key)
	}

	switch {
	case p.err == nil:
		w.result.Written++
		if p.repeated {
			w.result.Replaced++
		}
	case !sent || fault.Is(p.err, fault.WrongType, fault.MissingKey, fault.UnknownColumn, fault.LimitExceeded, fault.InvalidRequest):
		w.result.Rejected++
		if p.repeated && !sent {
			w.result.Duplicates++
		}
		if w.options.OnRejection != nil {
			w.options.OnRejection(p.Position, p.err)
		}
	case w.failure == nil:
		w.failure = fmt.Errorf("stopped at %s, and it is safe to import the file again: %w", p.Position, p.err)
	}
}
