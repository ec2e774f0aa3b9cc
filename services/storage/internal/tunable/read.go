package tunable

import (
	"context"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/link"
	"github.com/hengedb/henge/pkg/paging"
	"github.com/hengedb/henge/pkg/quorum"
	"github.com/hengedb/henge/services/storage/internal/page"
)

// digestBytes is the size from which hashing an answer is cheaper than sending it.
const digestBytes = 512

// Read returns one page of a span within one range, as the replicas that the level needs have it.
func (s *Service) Read(ctx context.Context, read *clusterv1.Read) (*clusterv1.Page, error) {
	result, _, err := s.ReadAt(ctx, read, s.env.Now().UnixMicro())
	return result, err
}

// ReadAt is Read by a given clock. It also returns what page.Build does of the next expiry.
func (s *Service) ReadAt(ctx context.Context, read *clusterv1.Read, now int64) (result *clusterv1.Page, expiry int64, err error) {
	ctx, trace := s.env.StartSpan(ctx, "coordinator.read")
	defer func() { trace.End(err) }()
	site, err := s.ring.Replica(read.Target, read.Span.GetStart())
	if err != nil {
		return nil, 0, err
	}
	q, err := site.Quorum(read.Target, read.Consistency)
	if err != nil {
		return nil, 0, err
	}
	return page.Build(ctx, site.Table, read, now, func(span *clusterv1.Span, limit *clusterv1.Work) (*page.View, error) {
		return s.agree(ctx, site, q, paging.Lane(read), &clusterv1.Fetch{Target: read.Target, Span: span, Limit: limit})
	})
}

// agree fetches a span from enough replicas, and brings those that were stale up to date. A later
// read at the same level therefore cannot return anything older.
func (s *Service) agree(ctx context.Context, site catalog.Site, q quorum.Quorum, lane link.Lane, fetch *clusterv1.Fetch) (*page.View, error) {
	// This replica goes first, so that the others need only say whether they have the same.
	local, err := s.fetch(ctx, fetch)
	if err != nil {
		return nil, err
	}
	if q.Need == 1 {
		return page.ViewOf(fetch.Span, local), nil
	}
	if local.SizeVT() >= digestBytes {
		fetch.Digest = digest(local)
	}

	links := make([]link.Link, 0, q.Replicas)
	for _, other := range s.others(site, lane) {
		links = append(links, other.Link)
	}
	answers, err := s.hedges[lane].Gather(ctx, links, q.Need-1, &clusterv1.Request{Kind: &clusterv1.Request_Fetch{Fetch: fetch}})
	if fault.Is(err, fault.Unavailable, fault.OutcomeUnknown) {
		return nil, q.Unavailable(1 + len(answers))
	}
	if err != nil {
		return nil, err
	}

	if err := s.engine.AwaitSynced(ctx, local.Entries); err != nil {
		return nil, err
	}

	copies := append(make([]*clusterv1.Fetched, 0, q.Need), local)
	for _, answer := range answers {
		if fetched := answer.Response.Fetched; fetched.SameDigest {
			copies = append(copies, local)
		} else {
			copies = append(copies, fetched)
		}
	}
	merged, unanimous, err := reconcile(fetch.Span, copies)
	if err != nil || unanimous {
		return merged, err
	}

	replicas := []link.Handler{localReplica{s}}
	for _, answer := range answers {
		replicas = append(replicas, links[answer.From])
	}
	if failed := s.repair(ctx, fetch.Target, merged, replicas, copies); failed > 0 {
		return nil, q.Unavailable(q.Need - failed)
	}
	if q.Level == hengev1.Consistency_CONSISTENCY_SERIAL {
		return s.reread(ctx, fetch, merged)
	}
	return merged, nil
}

// reread returns this replica's entries for as much of a span as has been repaired. On a leader
// those hold a prefix of its log, whereas another replica's may have a write without the one before.
func (s *Service) reread(ctx context.Context, fetch *clusterv1.Fetch, repaired *page.View) (*page.View, error) {
	span := fetch.Span
	if len(repaired.Stop) > 0 {
		span = paging.Covered(span, &clusterv1.Cursor{Key: repaired.Stop})
		span.Reverse = fetch.Span.Reverse
	}
	local, err := s.fetch(ctx, &clusterv1.Fetch{Span: span, Limit: fetch.Limit})
	if err != nil {
		return nil, err
	}
	if len(local.Stop) == 0 {
		local.Stop = repaired.Stop
	}
	return page.ViewOf(fetch.Span, local), nil
}
