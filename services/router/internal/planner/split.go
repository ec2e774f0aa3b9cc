package planner

import (
	"context"
	"encoding/binary"
	"errors"
	"slices"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/descriptor"
	"github.com/hengedb/henge/pkg/link"
	"github.com/hengedb/henge/services/router/internal/placement"
)

var errIndivisible = errors.New("no split would help")

// split divides a range. For load it asks the node that has had the most.
func (t *term) split(ctx context.Context, k *task, busiest uint64) (err error) {
	ctx, span := t.startTrace(ctx, "placement.split", k)
	defer func() { span.End(err) }()

	r, token := k.Range, placement.Midpoint(k.Range)
	switch k.Cause {
	case placement.Size:
		token, err = t.divideBytes(ctx, k)
	case placement.Load:
		token, err = t.divide(ctx, k, busiest)
	}
	var id uint64
	for id == 0 && err == nil {
		err = binary.Read(t.Env.Random, binary.BigEndian, &id)
	}
	if err != nil {
		return err
	}

	lower, upper := descriptor.Split(r, token, id)
	if k.Cause == placement.Load {
		// Under one leader, the halves would be as busy as the whole.
		upper.Replicas = slices.Concat(upper.Replicas[1:], upper.Replicas[:1])
	}
	if err := t.step(ctx, k, lower, upper); err != nil {
		return err
	}
	t.splits.Add(ctx, 1)
	k.log.Info("a range has split", "cause", k.Cause, "upper", id)
	return nil
}

// divideBytes measures again, since a replica that has yet to apply the last split reports both parts.
func (t *term) divideBytes(ctx context.Context, k *task) (int64, error) {
	for i, report := range t.inspect(ctx, k.Keyspace, k.Range) {
		if report.GetBytes() > t.RangeBytes {
			return t.divide(ctx, k, k.Range.Replicas[i].NodeId)
		}
	}
	return 0, wait("a replica that finds the range too large")
}

func (t *term) divide(ctx context.Context, k *task, node uint64) (int64, error) {
	divide := &clusterv1.Divide{Key: descriptor.Key(k.Keyspace, k.Range), ByLoad: k.Cause == placement.Load}
	response, err := t.call(ctx, node, link.Quick, t.callPatience, &clusterv1.Request{Kind: &clusterv1.Request_Divide{Divide: divide}})
	if err != nil {
		return 0, err
	}
	if token := response.Division.GetToken(); response.Division != nil && response.Division.Token != nil && k.Range.FirstToken < token && token <= k.Range.LastToken {
		return token, nil
	}
	return 0, errIndivisible
}
