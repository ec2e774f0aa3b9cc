package core

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"slices"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/edit"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/limits"
)

// step returns the partition's edits as a leader takes them, and what they are likely to cost.
func (p *partition) step(notBefore int64, transactional bool) (*clusterv1.Step, claim) {
	edits, span, size := &clusterv1.Edits{NotBefore: notBefore}, p.plans[0].Span, 0
	for _, plan := range p.plans {
		// A refusal that is over statics shows the first row.
		if plan.OfStatics() || !bytes.Equal(plan.Span.Start, span.Start) || !bytes.Equal(plan.Span.End, span.End) {
			span = &clusterv1.Span{Start: p.head(), End: keys.PartitionEnd(p.head())}
		}
		edits.Edits, size = append(edits.Edits, plan.Edit), size+plan.Size()
	}
	return &clusterv1.Step{Target: p.table.target, Span: span, Kind: &clusterv1.Step_Edits{Edits: edits}}, writeClaim(p.table, span, size, transactional)
}

// commitPartitions makes them as one transaction. A tunable table's partition must be the only one.
func (a *applying) commitPartitions(ctx context.Context, partitions []*partition, id []byte) (*Page, error) {
	if len(partitions) > limits.BatchWrites {
		return nil, fault.New(fault.LimitExceeded, "a logged batch of ordered tables has at most %d partitions; split it, or make it unlogged", limits.BatchWrites)
	}
	steps, claims := make([]*clusterv1.Step, len(partitions)), make([]claim, len(partitions))
	for i, p := range partitions {
		steps[i], claims[i] = p.step(a.now, len(partitions) > 1)
	}
	if err := a.admit(a.bill, claims...); err != nil {
		return nil, err
	}
	results, replayed, err := a.transact(ctx, a.bill, &clusterv1.Transaction{Steps: steps, RequestId: id, Consistency: a.level, ReadBytes: limits.TransactionReadBytes})
	err = cmp.Or(err, firstError(results))
	for _, step := range steps {
		a.wrote(a.bill, step.Span, a.level, err)
	}
	if err != nil && !fault.Is(err, fault.ConditionFailed) {
		a.refund(a.bill, err, claims...)
		return nil, err
	}
	for i, claim := range claims {
		e := edited{replayed: replayed}
		e.add(results[i])
		a.settleEdit(a.bill, claim, e)
	}
	if err != nil {
		return a.returned(ctx, partitions[0].table, results[0].Page), err
	}
	return nil, nil
}

// deleteEach is for a partition of nothing but range deletes, which have proved too long for one transaction.
func (a *applying) deleteEach(ctx context.Context, p *partition, id []byte) error {
	for i, plan := range p.plans {
		err := a.deleteWide(ctx, p.table, plan, binary.BigEndian.AppendUint32(slices.Clip(id), uint32(i)))
		if err != nil && i > 0 {
			return fault.New(fault.OutcomeUnknown, "some of the rows were deleted, and then: %v; repeat the delete", err)
		} else if err != nil {
			return err
		}
	}
	return nil
}

// deleteWide makes a range or partition delete of an ordered table that is on its own, and so may be of any size.
func (a *applying) deleteWide(ctx context.Context, t *table, plan *edit.Plan, id []byte) error {
	ready, err := a.prepare(ctx, a.bill, t, &Write{Consistency: a.level, Edit: plan.Edit}, a.now)
	if err != nil || ready.step == nil {
		return err
	}
	claim := writeClaim(t, ready.plan.Span, ready.bytes, false)
	if err := a.admit(a.bill, claim); err != nil {
		return err
	}
	_, err = a.writeThroughLeader(ctx, a.bill, claim, ready, id, false)
	a.wrote(a.bill, ready.plan.Span, a.level, err)
	return err
}
