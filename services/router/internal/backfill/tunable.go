package backfill

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/quorum"
	"github.com/hengedb/henge/services/router/internal/survey"
)

const reportPatience = time.Second

// watchNodes follows an index of a tunable table, which each node builds for itself. It is finished once
// those that answer are, if they are a majority of every range: QUORUM queries then work.
func (b *Builder) watchNodes(ctx context.Context, j *job) error {
	snapshot := b.Cache.Current()
	reports := survey.Ask(ctx, b.Nodes, snapshot, snapshot.Nodes, &clusterv1.Report{KnownRevision: math.MaxUint64, Index: j.index}, reportPatience)
	status, finished := &hengev1.IndexStatus{Building: true, Progress: 1}, true
	done := map[uint64]bool{}
	var tallies []*clusterv1.Tally
	for i, report := range reports {
		if report != nil {
			build := report.Build
			done[snapshot.Nodes[i].Id], finished = build.GetDone(), finished && build.GetDone()
			status.Progress, tallies = min(status.Progress, progressOf(build)), append(tallies, build.GetTallies()...)
		}
	}
	status.RowsRead, status.RowsSkipped = countOnce(tallies)

	unserved := slices.ContainsFunc(snapshot.TokenMap(j.table.KeyspaceId), func(held *clusterv1.Range) bool {
		return !quorum.Majority(held).Met(quorum.Where(held, func(replica *clusterv1.Replica) bool { return done[replica.NodeId] }))
	})
	switch j.restsUntil = time.Now().Add(b.Pause); {
	case finished && unserved: // Nothing can be said until a node is back.
		return nil
	case finished:
		j.Status = status
		return b.finish(ctx, j)
	case proto.Equal(status, j.Status):
		return nil
	default:
		j.Status = status
		return b.Store.StoreBackfill(ctx, j.Id, j.Backfill)
	}
}

func progressOf(build *clusterv1.Build) float64 {
	if build.GetDone() {
		return 1
	}
	if _, token, begun := keys.Locate(build.GetCursor()); begun {
		return 0.5 + float64(token)/(1<<64)
	}
	return 0
}

// countOnce takes each token from one node's tally. Ranges only split, so two tallies are apart, or one is
// within the other. The widest counts, and of equals the one that has got furthest.
func countOnce(tallies []*clusterv1.Tally) (rows, skipped uint64) {
	slices.SortFunc(tallies, func(a, b *clusterv1.Tally) int {
		return cmp.Or(cmp.Compare(a.FirstToken, b.FirstToken), cmp.Compare(b.LastToken, a.LastToken), cmp.Compare(b.Rows, a.Rows))
	})
	var last *clusterv1.Tally
	for _, tally := range tallies {
		if last == nil || tally.FirstToken > last.LastToken {
			last, rows, skipped = tally, rows+tally.Rows, skipped+tally.Skipped
		}
	}
	return rows, skipped
}
