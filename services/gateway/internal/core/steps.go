package core

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/edit"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/link"
	"github.com/hengedb/henge/services/gateway/internal/routers"
)

// stepOf returns a write as a leader takes it, or nil if it covers no key.
func stepOf(t *table, write *Write, plan *edit.Plan) (*clusterv1.Step, error) {
	switch {
	case write.Timestamp != nil && t.Ordered():
		return nil, fault.New(fault.InvalidRequest, "table %s is ordered, so its writes take their order from its log and cannot have a timestamp; leave that out, or use a tunable table", t.FullName())
	case write.Timestamp != nil:
		return nil, fault.New(fault.InvalidRequest, "a write that reads its row, or is SERIAL, is stamped after what it finds and cannot have a timestamp; leave that out")
	case plan.Wide() && !t.Ordered():
		return nil, fault.New(fault.InvalidRequest, "SERIAL is for one row of a tunable table; delete a range or partition at another level")
	case bytes.Equal(plan.Span.Start, plan.Span.End):
		return nil, nil
	}
	// A door may give the columns in any order, and the fingerprint must not depend on that.
	slices.SortFunc(plan.Row, func(a, b *clusterv1.Field) int { return cmp.Compare(a.Name, b.Name) })
	return &clusterv1.Step{Target: t.target, Span: plan.Span, Kind: &clusterv1.Step_Edit{Edit: plan.Edit}}, plan.CheckValues()
}

// checkApart refuses spans that overlap, since the order of their writes would matter.
func checkApart(spans []*clusterv1.Span) error {
	var order []int
	for i, span := range spans {
		if !bytes.Equal(span.Start, span.End) {
			order = append(order, i)
		}
	}
	slices.SortFunc(order, func(a, b int) int { return bytes.Compare(spans[a].Start, spans[b].Start) })
	for i := 1; i < len(order); i++ {
		if a, b := order[i-1], order[i]; bytes.Compare(spans[b].Start, spans[a].End) < 0 {
			return fault.New(fault.InvalidRequest, "items %d and %d touch the same row; make them one, or send one after the other", min(a, b), max(a, b))
		}
	}
	return nil
}

// transact numbers the steps, has them evaluated, and returns a result, which may be nil, for each.
func (c *Core) transact(ctx context.Context, transaction *clusterv1.Transaction) ([]*clusterv1.Result, error) {
	results := make([]*clusterv1.Result, len(transaction.Steps))
	if len(results) == 0 {
		return nil, nil
	}
	// The steps may be in a request that is still under way.
	steps := make([]*clusterv1.Step, len(results))
	for i, step := range transaction.Steps {
		steps[i] = &clusterv1.Step{Target: step.Target, Span: step.Span, Kind: step.Kind, MayStopShort: step.MayStopShort, Position: uint32(i)}
	}
	transaction.Steps = steps
	effect := routers.Reads
	if len(transaction.RequestId) > 0 {
		effect, transaction.Fingerprint = routers.Idempotent, fingerprint(steps)
	}

	response, err := c.routers.Call(ctx, link.Quick, effect, &clusterv1.Request{Kind: &clusterv1.Request_Transaction{Transaction: transaction}})
	for _, result := range response.GetOutcome().GetResults() {
		results[result.Position] = result
	}
	return results, err
}

// fingerprint leaves out the tables' versions, which may change between tries. It is never 0, so an
// outcome is never stored as nothing.
func fingerprint(steps []*clusterv1.Step) uint64 {
	var hash xxhash.Digest
	hash.Reset()
	for _, step := range steps {
		encoded, _ := step.GetEdit().MarshalVT() // It has no field that can fail.
		_, _ = hash.Write(encoded)
		_, _ = hash.Write(binary.BigEndian.AppendUint64(nil, step.Target.TableId))
	}
	return hash.Sum64() | 1
}
