package leaders

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/link"
)

// Finish tells every range that holds one of its keys how an attempt ended. It succeeds once they
// have all logged that, or been dropped.
func (c *Caller) Finish(ctx context.Context, finish *clusterv1.Finish) error {
	for {
		snapshot := c.cache.Current()
		if err := c.finish(ctx, snapshot, finish); !fault.Is(err, fault.StaleCatalog) || c.cache.Current() == snapshot {
			return err
		}
	}
}

func (c *Caller) finish(ctx context.Context, snapshot *catalog.Snapshot, finish *clusterv1.Finish) error {
	byRange := map[*clusterv1.Range]*clusterv1.Finish{}
	for _, key := range finish.Keys {
		keyspace, held := snapshot.RangeOf(key)
		if snapshot.KeyspaceDropped(keyspace) {
			continue
		}
		if held == nil {
			return errNoLeader
		}
		if byRange[held] == nil {
			byRange[held] = &clusterv1.Finish{Attempt: finish.Attempt, Commit: finish.Commit}
		}
		byRange[held].Keys = append(byRange[held].Keys, key)
	}
	var telling errgroup.Group
	for _, part := range byRange {
		telling.Go(func() error {
			_, err := c.Call(ctx, link.Quick, &clusterv1.Lead{Key: part.Keys[0], Kind: &clusterv1.Lead_Finish{Finish: part}})
			return err
		})
	}
	return telling.Wait()
}
