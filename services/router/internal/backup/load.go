package backup

import (
	"bytes"
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/leaders"
	"github.com/hengedb/henge/pkg/record"
)

// partitionsAtOnce bounds the writes that one Load of a tunable table has in flight.
const partitionsAtOnce = 128

// load sends records to their ranges. Sending one again changes nothing.
func (s *Service) load(ctx context.Context, load *clusterv1.Load) error {
	table := s.Cache.Current().Table(load.Target.GetTableId())
	if table == nil || table.Version != load.Target.TableVersion || !table.Definition.Restoring {
		return errChanged
	}
	entries, prefix := make([]*clusterv1.Entry, len(load.Entries)), keys.Table(table.Id)
	for i, entry := range load.Entries {
		entries[i] = &clusterv1.Entry{Key: slices.Concat(prefix, entry.Key), Record: entry.Record}
		if _, ok := keys.PartitionOf(entries[i].Key); !ok || record.Check(entry.Record) != nil {
			return fault.New(fault.InvalidRequest, "a row of the backup is malformed")
		}
	}
	if !table.Ordered() {
		return s.merge(ctx, load.Target, entries)
	}
	_, err := leaders.CallOwners(ctx, s.Leaders, entries, (*clusterv1.Entry).GetKey, func(own []*clusterv1.Entry) *clusterv1.Lead {
		return &clusterv1.Lead{Kind: &clusterv1.Lead_Load{Load: &clusterv1.Load{Target: load.Target, Entries: own}}}
	})
	return err
}

// merge writes the rows of a tunable table, with the timestamps that they had.
func (s *Service) merge(ctx context.Context, target *clusterv1.Target, entries []*clusterv1.Entry) error {
	var writing errgroup.Group
	writing.SetLimit(partitionsAtOnce)
	for len(entries) > 0 {
		partition, _ := keys.PartitionOf(entries[0].Key)
		count := 1
		for count < len(entries) && bytes.HasPrefix(entries[count].Key, partition) {
			count++
		}
		write := &clusterv1.Write{Target: target, Consistency: hengev1.Consistency_CONSISTENCY_QUORUM, Entries: entries[:count], Accepted: s.Env.Now().UnixMicro()}
		entries = entries[count:]
		writing.Go(func() error {
			answered := make(chan error, 1)
			s.Dispatcher.Write(ctx, write, func(_ *clusterv1.Response, err error) { answered <- err })
			return <-answered
		})
	}
	return writing.Wait()
}
