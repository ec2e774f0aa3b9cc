package api

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	"sync"

	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/encoding/protodelim"

	"github.com/hengedb/henge/cmd/henge/internal/rowjson"
	"github.com/hengedb/henge/cmd/henge/internal/scratch"
	"github.com/hengedb/henge/cmd/henge/internal/tabledef"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
)

const writesInFlight = 64

// applied counts the rows that were found.
type applied struct {
	mu      sync.Mutex
	Found   int64 `json:"found"`
	Changed int64 `json:"changed"`
	// Skipped no longer matched when their turn came, and Rejected could not take the change.
	Skipped  int64 `json:"skipped"`
	Rejected int64 `json:"rejected"`
}

// applyChange finds all the keys before it writes, since a row that moves ahead in an index would be met, and changed, again.
func applyChange(ctx context.Context, j *job, in changeRequest) (any, error) {
	c, err := in.prepare(ctx, j)
	if err != nil {
		return nil, err
	}
	file, err := scratch.New()
	if err != nil {
		return nil, err
	}
	defer file.Close()

	result, keys := &applied{}, bufio.NewWriter(file)
	result.Found, err = c.find(j.metered(ctx), j, func(key *hengev1.Row) error {
		_, err := protodelim.MarshalTo(keys, key)
		return err
	})
	if err = errors.Join(err, keys.Flush()); err != nil {
		return nil, err
	}
	return result, c.writeAll(ctx, j, bufio.NewReader(io.NewSectionReader(file, 0, math.MaxInt64)), result)
}

// writeAll lets the writes in flight end after a failure, so that the counts are true.
func (c *change) writeAll(ctx context.Context, j *job, keys *bufio.Reader, result *applied) error {
	j.progress("changing", 0, result.Found)
	writes, going := errgroup.WithContext(ctx)
	writes.SetLimit(writesInFlight)
	for n := int64(0); n < result.Found && going.Err() == nil; n++ {
		key := &hengev1.Row{}
		if err := protodelim.UnmarshalFrom(keys, key); err != nil {
			return errors.Join(err, writes.Wait())
		}
		writes.Go(func() error { return result.count(j, c.base, key, c.write(j.meter.nextWrite(), key)) })
	}
	return cmp.Or(writes.Wait(), ctx.Err())
}

func (c *change) write(ctx context.Context, key *hengev1.Row) (err error) {
	if update, deletion := c.writeOf(key); update != nil {
		_, err = c.db.Update(ctx, update)
	} else {
		_, err = c.db.Delete(ctx, deletion)
	}
	return err
}

// count returns an error that is not the row's own.
func (a *applied) count(j *job, table *tabledef.Table, key *hengev1.Row, err error) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	switch {
	case err == nil:
		a.Changed++
	case fault.Is(err, fault.ConditionFailed):
		a.Skipped++
	case fault.Is(err, fault.WrongType, fault.LimitExceeded, fault.InvalidRequest):
		a.Rejected++
		row, _ := tabledef.RowFromProto(key) // The gateway gave it.
		j.noteRow(rowjson.DescribeKey(table, row), err)
	default:
		return err
	}
	j.progress("changing", a.Changed+a.Skipped+a.Rejected, a.Found)
	return nil
}
