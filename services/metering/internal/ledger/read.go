package ledger

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/capacity"
	"github.com/hengedb/henge/pkg/schema"
)

const (
	// A page's partitions share pageRows. Each gets more than one account can have there, so every page
	// finishes at least one account.
	pageRows, minPartRows = 5000, 128
	// A page takes no further account after pageBytes.
	pageBytes = 512 << 10
)

// Read returns a page of usage. A page has all of each account that it has, so no total comes in pieces.
func (l *Ledger) Read(ctx context.Context, request *hengev1.UsageRequest) (_ *hengev1.UsageResponse, err error) {
	ctx, span := l.env.StartSpan(ctx, "ledger.read")
	defer func() { span.End(err) }()
	position, err := l.position(request)
	if err != nil {
		return nil, err
	}
	w, err := windowOf(request, position.Began)
	if err != nil {
		return nil, err
	}
	response := &hengev1.UsageResponse{Since: w.since}
	if request.Until != 0 {
		response.Until = w.until
	}
	_, unknown := l.cache.Current().TablesIn(request.Keyspace, request.Table)
	t, err := l.find()
	if err != nil {
		return response, unknown // Nothing has been reported yet.
	}

	buckets, err := l.dayBuckets(ctx, t)
	if err != nil {
		return nil, err
	}
	if unknown != nil && position.Next == nil {
		// It may have been dropped.
		ever, err := l.fetch(ctx, t, partsOf(days, 0, endOfTime, buckets), namesOf(request), nil, 1)
		if err != nil || len(slices.Concat(ever...)) == 0 {
			return nil, cmp.Or(err, unknown)
		}
	}
	parts := w.parts(buckets, position.Began)
	span.Count("partitions", len(parts))
	limit := max(pageRows/max(len(parts), 1), minPartRows)
	fetched, err := l.fetch(ctx, t, parts, namesOf(request), position.Next, limit)
	if err != nil {
		return nil, err
	}

	next := firstUnfinished(fetched, limit)
	totals := map[rowKey]sums{}
	for i, rows := range fetched {
		for _, r := range rows {
			if r.start < parts[i].since || r.start >= parts[i].until || next != nil && r.account.compare(*next) >= 0 {
				continue
			}
			if w.period == nil {
				r.start = 0
			}
			if request.Principal == "" || r.account.proto().Principal == request.Principal {
				totals[r.rowKey] = totals[r.rowKey].plus(r.sums)
			}
		}
	}
	if next = cmp.Or(fill(response, totals), next); next != nil {
		response.NextPageToken = l.token(request, &clusterv1.UsagePosition{Began: position.Began, Next: next.proto()})
	}
	return response, nil
}

// namesOf returns those with which the request's accounts begin.
func namesOf(request *hengev1.UsageRequest) []string {
	switch {
	case request.Table != "":
		return []string{cmp.Or(request.Keyspace, schema.DefaultKeyspace), request.Table}
	case request.Keyspace != "":
		return []string{request.Keyspace}
	default:
		return nil
	}
}

// firstUnfinished returns the first account of which some partition may have more rows, or nil.
func firstUnfinished(fetched [][]row, limit int) (first *account) {
	for _, rows := range fetched {
		if len(rows) == limit && (first == nil || rows[limit-1].account.compare(*first) < 0) {
			first = &rows[limit-1].account
		}
	}
	return first
}

// fill adds the entries in order, and returns the first account that there is no room for, or nil.
func fill(response *hengev1.UsageResponse, totals map[rowKey]sums) *account {
	order := slices.SortedFunc(maps.Keys(totals), func(a, b rowKey) int { return cmp.Or(a.account.compare(b.account), cmp.Compare(a.start, b.start)) })
	size := 0
	for i, key := range order {
		if size > pageBytes && key.account != order[i-1].account {
			return &key.account
		}
		names, s := key.account.proto(), totals[key]
		entry := &hengev1.UsageEntry{
			Consumed: &hengev1.Consumed{
				Keyspace: names.Keyspace, Table: names.Table, Index: names.Index,
				ReadUnits: capacity.Halves(s[0]).Units(), WriteUnits: capacity.Halves(s[1]).Units(),
			},
			Principal: names.Principal, Start: key.start, Requests: uint64(s[2]), Throttled: uint64(s[3]),
		}
		response.Entries, size = append(response.Entries, entry), size+entry.SizeVT()
	}
	return nil
}
