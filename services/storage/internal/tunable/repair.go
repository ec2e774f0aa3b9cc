package tunable

import (
	"context"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/link"
	"github.com/hengedb/henge/services/storage/internal/page"
)

// repair sends each replica what its copy lacks, and counts those that did not sync it.
func (s *Service) repair(ctx context.Context, target *clusterv1.Target, merged *page.View, replicas []link.Handler, copies []*clusterv1.Fetched) (failed int) {
	ctx, span := s.env.StartSpan(ctx, "coordinator.read_repair")
	defer span.End(nil)
	outcomes := make(chan error, len(replicas))
	for i, replica := range replicas {
		lacked := lacking(copies[i], merged)
		if len(lacked) == 0 {
			continue
		}
		failed++
		s.repaired.Add(ctx, int64(len(lacked)))
		apply := &clusterv1.Apply{Target: target, Entries: lacked}
		replica.Start(ctx, &clusterv1.Request{Kind: &clusterv1.Request_Apply{Apply: apply}}, func(_ *clusterv1.Response, err error) { outcomes <- err })
	}
	for range failed {
		select {
		case err := <-outcomes:
			if err == nil {
				failed--
			}
		case <-ctx.Done():
			return failed
		}
	}
	return failed
}

// localReplica lets repair treat this node like the others.
type localReplica struct{ *Service }

func (l localReplica) Start(ctx context.Context, request *clusterv1.Request, done link.Done) {
	l.Apply(ctx, request.GetApply(), done)
}
