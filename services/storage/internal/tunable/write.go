package tunable

import (
	"context"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/descriptor"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/link"
	"github.com/hengedb/henge/pkg/quorum"
	"github.com/hengedb/henge/services/storage/internal/consensus"
	"github.com/hengedb/henge/services/storage/internal/engine"
)

var errTooLate = fault.New(fault.ClockSkew, "the write was taken before deletes that have since been purged, and could undo them; check the gateway's clock, and send it again")

// Write sends a write to every replica, and answers once its level is met. It does not block. Without
// a group, this node is a bystander, which goes by the token map.
func (s *Service) Write(ctx context.Context, group *consensus.Group, write *clusterv1.Write, done link.Done) {
	site, err := s.ring.Catalog.Current().Locate(write.Target, write.Entries[0].Key)
	if err == nil {
		err = site.Current(write.Target)
	}
	if err != nil {
		done(nil, err)
		return
	}
	shape := s.shapeOf(group, site.Range)
	if group != nil {
		group.Activity.Used(site.Token)
	}
	q, err := quorum.ForWrite(write.Consistency, shape.Range, write.Target.Datacenter)
	if err != nil {
		done(nil, err)
		return
	}
	s.Spread(ctx, shape, q, write, done)
}

func (s *Service) shapeOf(group *consensus.Group, published *clusterv1.Range) *consensus.Shape {
	if group != nil {
		return group.Shape()
	}
	return &consensus.Shape{Range: published, Warrant: descriptor.Warrant(published)}
}

// Spread is Write under a given descriptor. If that proves out of date, the error comes with a Redirect.
func (s *Service) Spread(ctx context.Context, shape *consensus.Shape, q quorum.Quorum, write *clusterv1.Write, done link.Done) {
	ctx, span := s.env.StartSpan(ctx, "coordinator.write")
	span.Range(shape.Id)
	r := &replication{Service: s, ctx: ctx, shape: shape, quorum: q, write: write}
	r.answer = func(response *clusterv1.Response, err error) {
		span.End(err)
		done(response, err)
	}
	if err := r.begin(); err != nil {
		r.answer(nil, err)
	}
}

// tooLate catches a write that was held up before it had a fence, as in a router that was paused. Two
// clocks must agree that it is old, so that one wrong one refuses nothing.
func (s *Service) tooLate(write *clusterv1.Write, r *clusterv1.Range) bool {
	return write.Accepted != 0 && write.Accepted < r.FencedBefore && write.Accepted < s.env.Now().Add(-s.purgeDelay).UnixMicro()
}

// check returns why a write cannot meet its level, if that is known before it is sent.
func (r *replication) check(others []link.Replica) error {
	if r.tooLate(r.write, r.shape.Range) {
		return errTooLate
	}
	coordinatesFull := r.shape.Group != nil && r.engine.Full()
	if !coordinatesFull && (r.quorum.Met(r.roomy(r.shape.Range, others)) || r.quorum.TakesHints()) {
		return nil
	}
	if up := r.up(r.shape.Range, others); !coordinatesFull && !r.quorum.Met(up) {
		return r.quorum.Unavailable(up)
	}
	return engine.ErrFull
}
