package tunable

import (
	"context"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/link"
	"github.com/hengedb/henge/pkg/quorum"
	"github.com/hengedb/henge/services/storage/internal/consensus"
)

// Redeliver writes at level ONE what a hint or a batch log may hold the only copy of, to whichever replicas the range has
// by now. The group may be nil. It succeeds if the hint is no longer needed.
func (s *Service) Redeliver(ctx context.Context, group *consensus.Group, write *clusterv1.Write, done link.Done) {
	snapshot := s.ring.Catalog.Current()
	site, err := snapshot.Locate(write.Target, write.Entries[0].Key)
	if err != nil {
		// Any node may log a batch, even one that has yet to learn of its tables.
		if snapshot.TableDropped(write.Target.TableId) {
			err = nil
		}
		done(nil, err)
		return
	}
	shape := s.shapeOf(group, site.Range)
	if s.engine.Full() {
		shape = s.shapeOf(nil, shape.Range) // As a bystander, it writes nothing here.
	}
	q, _ := quorum.ForWrite(hengev1.Consistency_CONSISTENCY_ONE, shape.Range, "") // Every range has one replica.
	s.Spread(ctx, shape, q, write, func(response *clusterv1.Response, err error) {
		if s.ring.Catalog.Learn(site.Table.KeyspaceId, response.GetRedirect().GetRange()); fault.Is(err, fault.ClockSkew) {
			s.env.Log.Warn("a write at level ANY or of a logged batch was held for too long, and could undo a delete; it is dropped", "table", site.Table.FullName())
			err = nil
		}
		done(nil, err)
	})
}
