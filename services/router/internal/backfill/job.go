package backfill

import (
	"context"
	"math"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/pkg/link"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/services/router/internal/survey"
)

const (
	// rowCost is what a row counts for beyond its bytes.
	rowCost      = 256
	maxChunkCost = 4 << 20
	pushPatience = 2 * time.Second
)

// job is one backfill. Its cursor is empty once every row has been read.
type job struct {
	*clusterv1.Backfill
	table *schema.Table
	// index is 0 for the table's expiry column.
	index uint64

	saved, restsUntil time.Time
}

func (b *Builder) advance(ctx context.Context, j *job) (err error) {
	if !j.table.Ordered() { // The nodes do the work, and trace it.
		return b.watchNodes(ctx, j)
	}
	ctx, span := b.Env.StartTrace(ctx, "index.backfill")
	defer func() { span.End(err) }()
	span.Text("table", j.table.FullName())
	if entries := b.Cache.Current().Table(j.index); entries != nil {
		span.Text("index", entries.IndexOf.FullName())
	}
	if len(j.Cursor) == 0 {
		return b.finish(ctx, j)
	}
	cost, err := b.alignChunk(ctx, j)
	if err != nil {
		return err
	}
	if time.Since(j.saved) >= b.Pause {
		j.saved = time.Now()
		_ = b.Store.StoreBackfill(ctx, j.Id, j.Backfill) // Without it, another router repeats some work.
	}
	return b.pace.WaitN(ctx, min(cost, maxChunkCost))
}

func (b *Builder) alignChunk(ctx context.Context, j *job) (cost int, err error) {
	ctx, cancel := context.WithTimeout(ctx, limits.RequestTime)
	defer cancel()
	align := &clusterv1.Align{
		Target: &clusterv1.Target{TableId: j.table.Id, TableVersion: j.table.Version}, Index: j.index,
		Span: &clusterv1.Span{Start: j.Cursor, End: keys.TokenEnd(j.table.Id, math.MaxInt64)},
	}
	response, err := b.Leaders.Call(ctx, link.Bulk, &clusterv1.Lead{Key: j.Cursor, Kind: &clusterv1.Lead_Align{Align: align}})
	if err != nil {
		return 0, err
	}
	aligned := response.Aligned
	b.rows.Add(ctx, int64(aligned.Rows))
	j.Cursor, j.Status.Progress = aligned.Stop, 1
	j.Status.RowsRead, j.Status.RowsSkipped = j.Status.RowsRead+aligned.Rows, j.Status.RowsSkipped+aligned.Skipped
	// Tokens are hashes, so rows lie about evenly among them.
	if _, token, ok := keys.Locate(j.Cursor); ok {
		j.Status.Progress = 0.5 + float64(token)/(1<<64)
	}
	return int(aligned.Bytes + rowCost*max(aligned.Rows, aligned.Entries)), nil
}

// finish has the catalog say that the job is done, unless that has changed under it.
func (b *Builder) finish(ctx context.Context, j *job) error {
	status := &hengev1.IndexStatus{Progress: 1, RowsRead: j.Status.RowsRead, RowsSkipped: j.Status.RowsSkipped}
	revision, err := b.Store.Update(ctx, func(snapshot *catalog.Snapshot, change *catalog.Change) error {
		table := snapshot.Table(j.table.Id)
		if table == nil {
			return nil
		}
		built := proto.CloneOf(table.Table)
		if i := slices.IndexFunc(table.Indexes, func(ix *schema.Index) bool { return ix.Id == j.index && ix.Building() }); i >= 0 {
			built.Indexes[i].Definition.Status = status
		} else if catalog.ExpiryBackfill(built) == j.Id && built.Definition.Expiry.Status.Building {
			built.Definition.Expiry.Status = status
		} else {
			return nil
		}
		change.PutTable(built)
		return nil
	})
	if err != nil {
		return err
	}
	b.Env.Log.Info("a backfill is complete", "table", j.table.FullName(), "rows", status.RowsRead, "skipped", status.RowsSkipped)
	snapshot, err := b.Cache.Await(ctx, revision)
	if err == nil {
		survey.Push(ctx, b.Nodes, snapshot, snapshot.Nodes, pushPatience)
	}
	return err
}
