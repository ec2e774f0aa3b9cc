package tunable

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/pkg/link"
	"github.com/hengedb/henge/pkg/paging"
	"github.com/hengedb/henge/pkg/quorum"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/services/storage/internal/consensus"
	"github.com/hengedb/henge/services/storage/internal/page"
)

const (
	// nomineeWork is how many entries of a page's budget a nomination takes: each is a read of its own.
	nomineeWork = 8
	// Rows are read in waves. The first tells how large they are.
	firstWave, widestWave = 4, 64
)

// searching is one page of a lookup, within one range.
type searching struct {
	*Service
	shape  *consensus.Shape
	quorum quorum.Quorum
	read   *clusterv1.Read
	lane   link.Lane
	picker *page.Picker

	// checked counts the nominees that have been read, and stale has those that did not match.
	checked int
	stale   [][]byte
	// nominators are the other replicas that have answered.
	nominators quorum.Set
}

// search returns a page of the rows that have a term. If the merged row has it, so does a cell on one of the
// replicas that are asked, which therefore nominates the row.
func (s *Service) search(ctx context.Context, shape *consensus.Shape, q quorum.Quorum, table *schema.Table, read *clusterv1.Read, now int64) (*clusterv1.Page, error) {
	ix := table.IndexByID(read.Lookup.Index)
	if ix == nil {
		return nil, catalog.ErrStale
	}
	x := &searching{Service: s, shape: shape, quorum: q, read: read, lane: paging.Lane(read), picker: page.NewPicker(ix, read, now)}
	if err := x.fill(ctx); err != nil {
		return nil, err
	}
	x.sweep(ctx)
	return x.picker.Page(), nil
}

func (x *searching) fill(ctx context.Context) error {
	result := x.picker.Page()
	// Any number of the nominees may prove stale or filtered out, so ask for more each round.
	for span, ask := x.read.Span, x.read.Limit+1; ; ask *= 4 {
		ask = min(ask, (limits.PageEntries-result.Spent.Entries)/nomineeWork+1)
		nominated, err := x.nominate(ctx, span, ask)
		if err != nil {
			return err
		}
		left, err := x.check(ctx, nominated.Entries)
		result.Spent.Entries += nominated.Deleted
		switch {
		case err != nil:
			return err
		case len(left) > 0:
			result.Next = &clusterv1.Cursor{Key: left[0].Key}
			return nil
		case len(nominated.Stop) == 0:
			return nil
		case x.picker.Full():
			result.Next = &clusterv1.Cursor{Key: nominated.Stop}
			return nil
		}
		span = paging.Resume(span, nominated.Stop)
	}
}

// check reads nominees at the level asked until the page is full, and returns the rest.
func (x *searching) check(ctx context.Context, nominees []*clusterv1.Entry) (left []*clusterv1.Entry, err error) {
	for len(nominees) > 0 && !x.picker.Full() {
		views, err := x.readRows(ctx, nominees[:min(len(nominees), x.wave())])
		if err != nil {
			return nil, err
		}
		for i := 0; i < len(views) && !x.picker.Full(); i, nominees = i+1, nominees[1:] {
			x.checked++
			x.picker.Page().Spent.Entries += nomineeWork
			if matches, err := x.picker.Pick(ctx, views[i]); err != nil {
				return nil, err
			} else if !matches {
				x.stale = append(x.stale, nominees[0].Key)
			}
		}
	}
	return nominees, nil
}

// wave returns how many rows to read at once: as many as the page seems to have room for.
func (x *searching) wave() int {
	result := x.picker.Page()
	wanted := int(x.read.Limit) - len(result.Rows)
	dropped := x.checked - len(result.Rows)
	rowBytes := int(result.Spent.Bytes-x.read.Spent.GetBytes())/max(x.checked, 1) + 1
	fitting := (limits.PageBytes-int(result.Spent.Bytes))/rowBytes + 1
	return min(wanted+dropped, fitting, firstWave+4*x.checked, widestWave)
}

func (x *searching) readRows(ctx context.Context, nominees []*clusterv1.Entry) ([]*page.View, error) {
	views, limit := make([]*page.View, len(nominees)), &clusterv1.Work{Entries: 1, Bytes: limits.PageBytes}
	var reading errgroup.Group
	for i, nominee := range nominees {
		reading.Go(func() (err error) {
			fetch := &clusterv1.Fetch{Target: x.read.Target, Span: paging.Row(nominee.Key), Limit: limit, Warrant: x.shape.Warrant}
			views[i], err = x.agree(ctx, x.shape, x.quorum, x.lane, fetch)
			return err
		})
	}
	return views, reading.Wait()
}
