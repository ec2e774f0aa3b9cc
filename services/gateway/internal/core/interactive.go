package core

import (
	"bytes"
	"cmp"
	"context"
	"slices"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/pkg/paging"
)

var errAltered = fault.New(fault.Conflict, "a table was altered during the transaction, and nothing was written; run it again")

// Interactive is a transaction that reads optimistically. Until it commits, it is only this memory.
// One goroutine uses it, and none after an error.
type Interactive struct {
	core *Core
	// validations has a digest of what each read covered.
	validations []*clusterv1.Step
	writes      []*clusterv1.Step
	// claims has one for each write.
	claims []claim
	tables []TableName

	readBytes, size int
}

// Begin returns a transaction that has done nothing.
func (c *Core) Begin() *Interactive { return &Interactive{core: c} }

// Size is how many bytes the transaction holds.
func (x *Interactive) Size() int { return x.size }

// Read passes use a page as it would be if the transaction's writes so far were made.
func (x *Interactive) Read(ctx context.Context, bill *Bill, read *Read, use func(*Page) error) error {
	if len(x.validations) >= limits.TransactionReads || x.readBytes >= limits.TransactionReadBytes {
		return fault.New(fault.LimitExceeded, "a transaction makes at most %d reads, of %d bytes in all; split it", limits.TransactionReads, limits.TransactionReadBytes)
	}
	var page *Page
	var claim claim
	err := x.core.tables.with(ctx, read.Table, func(t *table) (err error) {
		var step *clusterv1.Step
		if step, page, err = x.core.readStep(ctx, bill, t, read); err != nil {
			return err
		}
		claim = readClaim(t, read, step.GetRead(), true)
		if err := x.admit(ctx, bill, claim); err != nil || bytes.Compare(step.Span.Start, step.Span.End) >= 0 {
			return err
		}
		if page.stored, err = x.rehearse(ctx, bill, read.Table, t, step); err != nil {
			x.core.refund(bill, err, claim)
		}
		return err
	})
	switch {
	case fault.Is(err, fault.StaleCatalog):
		return errAltered
	case err != nil:
		return err
	default:
		return x.core.deliver(bill, claim, read, page, use)
	}
}

// admit refuses at once only a transaction that has nothing to lose.
func (x *Interactive) admit(ctx context.Context, bill *Bill, claims ...claim) error {
	if len(x.validations) == 0 {
		return x.core.admit(bill, claims...)
	}
	return x.core.admitPatiently(ctx, bill, claims...)
}

// rehearse makes a read after the writes to its partition.
func (x *Interactive) rehearse(ctx context.Context, bill *Bill, name TableName, t *table, read *clusterv1.Step) (*clusterv1.Page, error) {
	partition, _ := keys.PartitionOf(read.Span.Start)
	steps := slices.DeleteFunc(slices.Clone(x.writes), func(write *clusterv1.Step) bool { return !bytes.HasPrefix(write.Span.Start, partition) })
	results, _, err := x.core.transact(ctx, bill, &clusterv1.Transaction{Steps: append(steps, read), Rehearsal: true})
	if err = cmp.Or(err, firstError(results)); err != nil {
		return nil, err
	}
	page := results[len(steps)].Page
	x.readBytes += paging.Weight(int(page.Spent.GetEntries()), int(page.Spent.GetBytes()))
	for _, result := range results {
		if err == nil && result.GetDigest() != nil {
			err = x.dependOn(name, t, result)
		}
	}
	return page, err
}

// dependOn keeps a validation, unless the transaction has the same already. It copies, so as not to
// keep the page alive.
func (x *Interactive) dependOn(name TableName, t *table, result *clusterv1.Result) error {
	step := &clusterv1.Step{
		Target: t.target,
		Span:   &clusterv1.Span{Start: bytes.Clone(result.Covered.Start), End: bytes.Clone(result.Covered.End)},
		Kind:   &clusterv1.Step_Digest{Digest: bytes.Clone(result.Digest)},
	}
	if slices.ContainsFunc(x.validations, func(kept *clusterv1.Step) bool {
		return bytes.Equal(kept.Span.Start, step.Span.Start) && bytes.Equal(kept.Span.End, step.Span.End) && bytes.Equal(kept.GetDigest(), result.Digest)
	}) {
		return nil
	}
	return x.keep(&x.validations, name, step)
}

// Write keeps a write, or a check, for the commit.
func (x *Interactive) Write(ctx context.Context, bill *Bill, write *Write) error {
	if err := checkItemCount(len(x.writes) + 1); err != nil {
		return err
	}
	return x.core.tables.with(ctx, write.Table, func(t *table) error {
		step, claim, err := x.core.itemStep(ctx, bill, t, write)
		if err != nil {
			return err
		}
		x.claims = append(x.claims, claim)
		return x.keep(&x.writes, write.Table, step)
	})
}

func (x *Interactive) keep(steps *[]*clusterv1.Step, name TableName, step *clusterv1.Step) error {
	if x.size += step.SizeVT(); x.size > limits.RequestBytes {
		return fault.New(fault.LimitExceeded, "a transaction's writes, and the keys of its reads, take at most %d bytes; split it", limits.RequestBytes)
	}
	if *steps = append(*steps, step); !slices.Contains(x.tables, name) {
		x.tables = append(x.tables, name)
	}
	return nil
}

// Commit makes the writes, unless readsOnly, if all that was read is unchanged.
func (x *Interactive) Commit(ctx context.Context, bill *Bill, readsOnly bool) error {
	transaction, claims := &clusterv1.Transaction{Steps: x.validations}, []claim(nil)
	if !readsOnly && len(x.writes) > 0 {
		transaction.Steps, claims = slices.Concat(x.validations, x.writes), x.claims
		transaction.RequestId = x.core.newRequestID()
	}
	err := x.permitAgain(ctx, bill, len(claims))
	if err == nil {
		err = x.admit(ctx, bill, claims...)
	}
	if err == nil {
		err = x.core.commitItems(ctx, bill, transaction, claims)
	}
	if fault.Is(err, fault.StaleCatalog) {
		for _, name := range x.tables {
			x.core.tables.forget(name)
		}
		return errAltered
	}
	return err
}

// permitAgain checks the first so many writes, since a grant may have been revoked while they were kept.
func (x *Interactive) permitAgain(ctx context.Context, bill *Bill, writes int) error {
	_, err := x.core.Users.Caller(ctx)
	for i := 0; i < writes && err == nil; i++ {
		if e := x.writes[i].GetEdit(); e != nil {
			_, err = x.core.planEdit(ctx, bill, x.claims[i].table, e)
		}
	}
	return err
}
