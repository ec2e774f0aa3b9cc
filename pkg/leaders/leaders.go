// Package leaders sends requests to the leaders of ranges, and finds them again when they change.
package leaders

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/descriptor"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/link"
	"github.com/hengedb/henge/pkg/quorum"
)

const (
	// patience is how long a range may be without a leader that answers before a call gives up.
	patience             = 5 * time.Second
	firstPause, maxPause = time.Millisecond, 50 * time.Millisecond
)

var errNoLeader = fault.New(fault.Unavailable, "the range has no leader that can be reached; retry, and check `henge status`")

// Caller is safe for concurrent use.
type Caller struct {
	cache *catalog.Cache
	nodes *link.Pool

	mu sync.RWMutex
	// moved holds the last leader seen of each range where that was not its first replica.
	moved map[rangeID]uint64
}

type rangeID struct {
	keyspace, id uint64
}

// New returns a caller that reaches storage nodes through nodes.
func New(cache *catalog.Cache, nodes *link.Pool) *Caller {
	return &Caller{cache: cache, nodes: nodes, moved: map[rangeID]uint64{}}
}

// Call sends a request to the leader of its key's range. It may send it many times: every kind of
// Lead is a read, or is carried out once for its id. It fails as stale if the range has split, and no
// longer has all that the request touches.
func (c *Caller) Call(ctx context.Context, lane link.Lane, lead *clusterv1.Lead) (*clusterv1.Response, error) {
	s := search{Caller: c, lane: lane, lead: lead}
	began := time.Now()
	for pause := firstPause; ; pause = min(2*pause, maxPause) {
		response, err := s.round(ctx)
		if err == nil {
			return response, nil
		}
		if !fault.Is(err, fault.Unavailable) || time.Since(began) > patience {
			return nil, cmp.Or(s.unknown, err)
		}
		select {
		case <-ctx.Done():
			return nil, cmp.Or(s.unknown, err)
		case <-time.After(pause):
		}
	}
}

// Likely returns the node that is thought to lead a range.
func (c *Caller) Likely(keyspace uint64, held *clusterv1.Range) uint64 {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return cmp.Or(c.moved[rangeID{keyspace, held.Id}], held.Replicas[0].NodeId)
}

// search is one call.
type search struct {
	*Caller
	lane     link.Lane
	lead     *clusterv1.Lead
	snapshot *catalog.Snapshot
	id       rangeID
	held     *clusterv1.Range
	// unknown is the error of a try that may have taken effect. No later refusal can undo that.
	unknown error
}

// round asks each replica at most once, the likeliest first. It fails as Unavailable if another
// round may do better.
func (s *search) round(ctx context.Context) (*clusterv1.Response, error) {
	s.snapshot = s.cache.Current()
	if s.id.keyspace, s.held = s.snapshot.RangeOf(s.lead.Key); s.snapshot.KeyspaceDropped(s.id.keyspace) {
		return nil, catalog.ErrStale
	} else if s.held == nil {
		return nil, errNoLeader
	}
	s.id.id = s.held.Id
	untried := make([]uint64, 0, 8)
	for _, replica := range s.held.Replicas {
		if descriptor.Votes(s.held, replica) {
			untried = append(untried, replica.NodeId)
		}
	}
	s.mu.RLock()
	guess := cmp.Or(s.moved[s.id], untried[0])
	s.mu.RUnlock()

	var verdict error
	for next := guess; len(untried) > 0 && ctx.Err() == nil; {
		i := max(slices.Index(untried, next), 0)
		node := untried[i]
		untried = slices.Delete(untried, i, i+1)
		to := s.nodes.Get(s.snapshot.Endpoint(node), s.lane)
		if !to.Up() {
			continue
		}
		response, err := link.Call(ctx, to, &clusterv1.Request{Kind: &clusterv1.Request_Lead{Lead: &clusterv1.Lead{Key: s.lead.Key, Epoch: s.held.Epoch, LastToken: s.lead.LastToken, Kind: s.lead.Kind}}})
		switch {
		case err == nil:
			if node != guess {
				s.remember(node)
			}
			s.cache.Learn(s.id.keyspace, response.GetRanges()...)
			return response, nil
		case !fault.Is(err, fault.OutcomeUnknown) && s.outdated(response.GetRedirect().GetRange()):
			return s.round(ctx)
		case fault.Is(err, fault.NotEnoughReplicas) && response.GetRedirect() != nil:
			// This one cannot reach enough of the others to lead, but another may.
			verdict = cmp.Or(verdict, err)
		case fault.Is(err, fault.OutcomeUnknown):
			s.unknown, verdict = err, errNoLeader
		case fault.Is(err, fault.Corrupt) && len(s.held.Replicas) > 1:
			// A leader that has found its files damaged hands over to another replica.
			verdict = errNoLeader
		case fault.Is(err, fault.Unavailable):
			verdict, next = errNoLeader, response.GetRedirect().GetLeader()
		default:
			if fault.Is(err, fault.StaleCatalog) {
				s.cache.Pull(ctx, to)
			}
			return nil, err
		}
	}
	switch {
	case verdict != nil:
		return nil, verdict
	case ctx.Err() != nil:
		return nil, fault.From(ctx.Err())
	default:
		return nil, quorum.Majority(s.held).Unavailable(0)
	}
}

// outdated learns a descriptor from a range's Raft state, and reports whether the key's has changed.
func (s *search) outdated(current *clusterv1.Range) bool {
	s.cache.Learn(s.id.keyspace, current)
	_, held := s.cache.Current().RangeOf(s.lead.Key)
	return held.GetEpoch() > s.held.Epoch
}

func (s *search) remember(node uint64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if node == s.held.Replicas[0].NodeId {
		delete(s.moved, s.id)
	} else {
		s.moved[s.id] = node
	}
}
