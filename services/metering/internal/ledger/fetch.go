package ledger

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/balancer"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/pkg/link"
	"github.com/hengedb/henge/pkg/paging"
	"github.com/hengedb/henge/pkg/record"
	"github.com/hengedb/henge/pkg/schema"
)

const fetchWidth = 8

type row struct {
	rowKey
	sums sums
}

// fetch returns the first rows of each part's partition that begin with some names, from an account on,
// which may be nil. It leaves the parts' times to its caller.
func (l *Ledger) fetch(ctx context.Context, t tables, parts []part, names []string, from *clusterv1.Account, limit int) ([][]row, error) {
	rows, first := make([][]row, len(parts)), names
	if from != nil {
		first = new(accountOf(from))[:]
	}
	fetching, ctx := errgroup.WithContext(ctx)
	fetching.SetLimit(fetchWidth)
	for i, p := range parts {
		fetching.Go(func() error {
			return l.each(ctx, t.usage, bucketKey(p.resolution, p.bucket, first...), bucketKey(p.resolution, p.bucket, names...), limit, func(stored schema.Row) {
				rows[i] = append(rows[i], rowOf(stored))
			})
		})
	}
	return rows, fetching.Wait()
}

func rowOf(stored schema.Row) (r row) {
	r.start = secondsOf(stored.Get("start"))
	for i, column := range accountColumns {
		r.account[i] = stored.Get(column).String()
	}
	for i, column := range sumColumns {
		r.sums[i] = stored.Get(column).Integer()
	}
	return r
}

// dayBuckets returns those that have usage, in order. There are a dozen for each year.
func (l *Ledger) dayBuckets(ctx context.Context, t tables) (buckets []int64, err error) {
	partition := schema.Row{{Name: "period", Value: text(days.name)}}
	err = l.each(ctx, t.buckets, partition, partition, limits.PageEntries, func(stored schema.Row) {
		buckets = append(buckets, secondsOf(stored.Get("bucket")))
	})
	return buckets, err
}

// each visits up to limit rows, from one leading part of a key on, and through all that have another.
func (l *Ledger) each(ctx context.Context, table *schema.Table, from, through schema.Row, limit int, visit func(schema.Row)) error {
	first, err := table.LocateKey(from)
	if err != nil {
		return err
	}
	last, err := table.LocateKey(through)
	if err != nil {
		return err
	}
	for span := (&clusterv1.Span{Start: first.Key, End: keys.PrefixEnd(last.Key)}); limit > 0; {
		read := &clusterv1.Read{Target: targetOf(table), Consistency: hengev1.Consistency_CONSISTENCY_QUORUM, Span: span, Limit: uint32(limit)}
		response, err := l.routers.Call(ctx, link.Bulk, balancer.Reads, &clusterv1.Request{Kind: &clusterv1.Request_Read{Read: read}})
		if err != nil {
			return err
		}
		for _, entry := range response.Page.GetRows() {
			live, err := record.Decode(entry.Record)
			if err != nil {
				return err
			}
			visit(table.Row(entry.Key, live))
		}
		if response.Page.GetNext() == nil {
			break
		}
		span, limit = paging.Resume(span, response.Page.Next.Key), limit-len(response.Page.Rows)
	}
	return nil
}
