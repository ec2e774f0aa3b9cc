package tunable

import (
	"context"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/pkg/link"
	"github.com/hengedb/henge/pkg/paging"
	"github.com/hengedb/henge/pkg/quorum"
)

// digestBytes is the size from which hashing an answer is cheaper than sending it.
const digestBytes = 512

// Read returns one page of a span within one range, as the replicas that the level needs have it.
func (s *Service) Read(ctx context.Context, read *clusterv1.Read) (page *clusterv1.Page, err error) {
	ctx, trace := s.env.StartSpan(ctx, "coordinator.read")
	defer func() { trace.End(err) }()
	site, err := s.ring.Replica(read.Target, read.Span.GetStart())
	if err != nil {
		return nil, err
	}
	q, err := site.Quorum(read.Target, read.Consistency)
	if err != nil {
		return nil, err
	}

	// Any number of the entries may prove dead or filtered out, so ask for more each round.
	builder := newPageBuilder(site.Table, read, s.env.Now().UnixMicro())
	for span, ask := read.Span, read.Limit+1; ; ask = min(4*ask, limits.PageEntries) {
		spent := builder.page.Spent
		merged, err := s.agree(ctx, site, q, paging.Lane(read), &clusterv1.Fetch{
			Target: read.Target,
			Span:   span,
			Limit:  &clusterv1.Work{Entries: min(ask, limits.PageEntries-spent.Entries), Bytes: limits.PageBytes - spent.Bytes},
		})
		if err != nil {
			return nil, err
		}
		if more, err := builder.add(merged); !more || err != nil {
			return builder.page, err
		}
		span = paging.Resume(span, merged.stop)
	}
}

// agree fetches a span from enough replicas, and brings those that were stale up to date. A later
// read at the same level therefore cannot return anything older.
func (s *Service) agree(ctx context.Context, site catalog.Site, q quorum.Quorum, lane link.Lane, fetch *clusterv1.Fetch) (*view, error) {
	// This replica goes first, so that the others need only say whether they have the same.
	local, err := s.fetch(ctx, fetch)
	if err != nil {
		return nil, err
	}
	if q.Need == 1 {
		return reconcile(fetch.Span, local)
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

	copies := append(make([]*clusterv1.Fetched, 0, q.Need), local)
	for _, answer := range answers {
		if fetched := answer.Response.Fetched; fetched.SameDigest {
			copies = append(copies, local)
		} else {
			copies = append(copies, fetched)
		}
	}
	merged, err := reconcile(fetch.Span, copies...)
	if err != nil || merged.unanimous {
		return merged, err
	}

	replicas := []link.Handler{localReplica{s}}
	for _, answer := range answers {
		replicas = append(replicas, links[answer.From])
	}
	if failed := s.repair(ctx, fetch.Target, merged, replicas, copies); failed > 0 {
		return nil, q.Unavailable(q.Need - failed)
	}
	return merged, nil
}
