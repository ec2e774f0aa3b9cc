package leaders

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/descriptor"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/link"
)

// width bounds the ranges that one call asks at once.
const width = 64

// CallAll sends a request, whose key it sets, to every range of a keyspace.
func (c *Caller) CallAll(ctx context.Context, keyspace uint64, lead *clusterv1.Lead) ([]*clusterv1.Response, error) {
	return c.CallAllBut(ctx, keyspace, lead, nil)
}

// CallAllBut is CallAll without some ranges. One that has changed since it was listed is asked all the same.
func (c *Caller) CallAllBut(ctx context.Context, keyspace uint64, lead *clusterv1.Lead, spared map[*clusterv1.Range]bool) ([]*clusterv1.Response, error) {
	return c.spread(ctx, func(snapshot *catalog.Snapshot) (leads []*clusterv1.Lead, err error) {
		for _, held := range snapshot.TokenMap(keyspace) {
			if !spared[held] {
				leads = append(leads, &clusterv1.Lead{Key: descriptor.Key(keyspace, held), LastToken: &held.LastToken, Kind: lead.Kind})
			}
		}
		return leads, nil
	})
}

// CallOwners divides items among the ranges that hold their keys, and sends each range one request for
// its own, which keep their order. It succeeds once they have all answered, or been dropped.
func CallOwners[T any](ctx context.Context, c *Caller, items []T, keyOf func(T) []byte, request func([]T) *clusterv1.Lead) ([]*clusterv1.Response, error) {
	return c.spread(ctx, func(snapshot *catalog.Snapshot) (leads []*clusterv1.Lead, err error) {
		byRange := map[*clusterv1.Range][]T{}
		for _, item := range items {
			if keyspace, held := snapshot.RangeOf(keyOf(item)); held != nil {
				byRange[held] = append(byRange[held], item)
			} else if !snapshot.KeyspaceDropped(keyspace) {
				return nil, errNoLeader
			}
		}
		for _, own := range byRange {
			lead := request(own)
			lead.Key, leads = keyOf(own[0]), append(leads, lead)
		}
		return leads, nil
	})
}

// spread starts over if a range has split: that is refused, and its parts are known by then.
func (c *Caller) spread(ctx context.Context, plan func(*catalog.Snapshot) ([]*clusterv1.Lead, error)) ([]*clusterv1.Response, error) {
	for {
		snapshot := c.cache.Current()
		leads, err := plan(snapshot)
		if err != nil {
			return nil, err
		}
		responses, err := c.callEach(ctx, leads)
		if !fault.Is(err, fault.StaleCatalog) || c.cache.Current() == snapshot {
			return responses, err
		}
	}
}

func (c *Caller) callEach(ctx context.Context, leads []*clusterv1.Lead) ([]*clusterv1.Response, error) {
	responses := make([]*clusterv1.Response, len(leads))
	var calls errgroup.Group
	calls.SetLimit(width)
	for i, lead := range leads {
		call := func() (err error) {
			responses[i], err = c.Call(ctx, link.Quick, lead)
			return err
		}
		if len(leads) == 1 {
			return responses, call()
		}
		calls.Go(call)
	}
	return responses, calls.Wait()
}

// Finish tells every range that holds one of its keys how an attempt ended.
func (c *Caller) Finish(ctx context.Context, finish *clusterv1.Finish) error {
	_, err := CallOwners(ctx, c, finish.Keys, Itself, func(keys [][]byte) *clusterv1.Lead {
		return &clusterv1.Lead{Kind: &clusterv1.Lead_Finish{Finish: &clusterv1.Finish{Attempt: finish.Attempt, Commit: finish.Commit, Keys: keys}}}
	})
	return err
}

// Itself is CallOwners's keyOf for items that are keys.
func Itself(key []byte) []byte { return key }
