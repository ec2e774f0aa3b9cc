// Package ordered serves what goes through a range's leader: the reads, writes and transactions of
// ordered tables, and the conditional writes and serial reads of tunable ones.
//
// A leader evaluates one request at a time, on top of the ones still in flight, and proposes the
// result. Every answer that rests on an evaluation, a failed condition too, waits for its place in
// the log to commit, which also proves that the leader was one.
package ordered

import (
	"context"
	"slices"
	"sync"
	"time"

	"go.opentelemetry.io/otel/metric"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/descriptor"
	"github.com/hengedb/henge/pkg/environment"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/leaders"
	"github.com/hengedb/henge/pkg/link"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/pkg/workers"
	"github.com/hengedb/henge/services/storage/internal/consensus"
	"github.com/hengedb/henge/services/storage/internal/engine"
	"github.com/hengedb/henge/services/storage/internal/tunable"
)

// Config sets up a Service.
type Config struct {
	Env environment.Env
	// Self is the node's id.
	Self    uint64
	Engine  *engine.Engine
	Catalog *catalog.Cache
	Leaders *leaders.Caller
	Nodes   *link.Pool
	Tunable *tunable.Service
	Workers *workers.Pool
	// PurgeDelay is how long a tombstone is kept at least.
	PurgeDelay time.Duration
	TickTime   time.Duration
}

// Service is safe for concurrent use.
type Service struct {
	Config
	// lags holds a lag for each *feed that has changes to deliver.
	lags    sync.Map
	settled settledAt
	cuts    cuts
	expired metric.Int64Counter
}

// New returns a service that leads nothing yet.
func New(config Config) *Service {
	s := &Service{
		Config: config, cuts: cuts{byID: map[string]*cut{}}, settled: settledAt{tables: map[uint64]map[*consensus.Group]uint64{}},
		expired: config.Env.Counter("henge.storage.rows_expired", "Ordered rows that were deleted, or lost cells, because their time had come."),
	}
	s.observe()
	return s
}

// request is a Lead in progress.
type request struct {
	*clusterv1.Lead
	ctx  context.Context
	span environment.Span
	done link.Done
}

func (r *request) answer(response *clusterv1.Response, err error) {
	r.span.End(err)
	r.done(response, err)
}

func (r *request) fail(err error) { r.answer(nil, err) }

// refuse tells a caller whose descriptor is not the leader's. A later one means that it has been deposed.
func (r *request) refuse(held *clusterv1.Range) {
	err := error(catalog.ErrStale)
	if r.Epoch > held.Epoch {
		err = consensus.ErrNotLeader
	}
	r.answer(&clusterv1.Response{Redirect: &clusterv1.Redirect{Range: held}}, err)
}

// Lead serves a request if this replica leads its group. It does not block.
func (s *Service) Lead(ctx context.Context, group *consensus.Group, lead *clusterv1.Lead, done link.Done) {
	r := &request{Lead: lead, done: done}
	r.ctx, r.span = s.Env.StartSpan(ctx, spanName(lead))
	r.span.Range(group.Range().Id)
	group.Do(func() {
		leading, redirect, err := group.Leader()
		if err != nil {
			r.span.Text("refusal", "not the leader")
			r.answer(&clusterv1.Response{Redirect: redirect}, err)
			return
		}
		if held := group.Range(); lead.Epoch != held.Epoch || !reaches(held, lead) {
			r.refuse(held)
			return
		}
		if lead.GetRead() != nil || lead.GetEvaluate() != nil || lead.GetDeliver() != nil {
			group.Activity.Used(tokenOf(lead.Key))
		}
		switch l := leading.(*leader); kind := lead.Kind.(type) {
		case *clusterv1.Lead_Read:
			l.read(r, kind.Read)
		case *clusterv1.Lead_Evaluate:
			l.begin(r, kind.Evaluate)
		case *clusterv1.Lead_Resolve:
			l.resolve(r, kind.Resolve)
		case *clusterv1.Lead_Close:
			l.close(r, kind.Close)
		case *clusterv1.Lead_Finish:
			l.finish(r.ctx, kind.Finish, r.fail)
		case *clusterv1.Lead_Reshape:
			l.reshape(r, kind.Reshape)
		case *clusterv1.Lead_Fence:
			l.fence(r, kind.Fence)
		case *clusterv1.Lead_Checkpoint:
			l.term.Checkpoint(func(index uint64, err error) { r.answer(&clusterv1.Response{Index: index}, err) })
		case *clusterv1.Lead_Expire:
			l.expire(r, kind.Expire)
		case *clusterv1.Lead_Adopt:
			l.adopt(r, kind.Adopt)
		case *clusterv1.Lead_AwaitIndexes:
			l.awaitIndexes(r, kind.AwaitIndexes)
		case *clusterv1.Lead_Deliver:
			l.deliver(r, kind.Deliver)
		case *clusterv1.Lead_Align:
			l.align(r, kind.Align)
		case *clusterv1.Lead_Tail:
			l.tail(r, kind.Tail)
		case *clusterv1.Lead_Hold:
			l.hold(r, kind.Hold)
		case *clusterv1.Lead_Load:
			l.restore(r, kind.Load)
		default:
			r.fail(fault.New(fault.Internal, "a leader does not serve %T", kind))
		}
	})
}

// reaches reports whether a range has all that a request touches: it may have split since.
func reaches(r *clusterv1.Range, lead *clusterv1.Lead) bool {
	outside := func(key []byte) bool { return !descriptor.Contains(r, key) }
	switch kind := lead.Kind.(type) {
	case *clusterv1.Lead_Read:
		return descriptor.Covers(r, kind.Read.Span)
	case *clusterv1.Lead_Evaluate:
		return !slices.ContainsFunc(kind.Evaluate.Transaction.Steps, func(step *clusterv1.Step) bool { return outside(step.Span.Start) })
	case *clusterv1.Lead_Finish:
		return !slices.ContainsFunc(kind.Finish.Keys, outside)
	case *clusterv1.Lead_Expire:
		return !slices.ContainsFunc(kind.Expire.Keys, outside)
	case *clusterv1.Lead_Deliver:
		return !slices.ContainsFunc(kind.Deliver.Updates, func(update *clusterv1.Update) bool { return outside(update.Key) })
	case *clusterv1.Lead_Load:
		return !slices.ContainsFunc(kind.Load.Entries, func(entry *clusterv1.Entry) bool { return outside(entry.Key) })
	default:
		return lead.LastToken == nil || *lead.LastToken <= r.LastToken
	}
}

func spanName(lead *clusterv1.Lead) string {
	switch evaluate := lead.GetEvaluate(); {
	case evaluate.GetPrepare():
		return "leader.prepare"
	case evaluate.GetAttempt() != nil:
		return "leader.commit"
	case evaluate != nil:
		return "leader.write"
	case lead.GetRead() != nil:
		return "leader.read"
	case lead.GetFinish() != nil:
		return "leader.finish"
	case lead.GetDeliver() != nil:
		return "leader.index"
	case lead.GetAwaitIndexes() != nil:
		return "leader.await_indexes"
	case lead.GetAlign() != nil:
		return "leader.align"
	case lead.GetTail() != nil:
		return "leader.tail"
	case lead.GetHold() != nil:
		return "leader.hold"
	case lead.GetLoad() != nil:
		return "leader.restore"
	case lead.GetClose() != nil:
		return "leader.close"
	case lead.GetResolve() != nil:
		return "leader.resolve"
	case lead.GetReshape() != nil:
		return "leader.reshape"
	case lead.GetAdopt() != nil:
		return "leader.adopt"
	case lead.GetExpire() != nil:
		return "leader.expire"
	case lead.GetFence() != nil:
		return "leader.fence"
	case lead.GetCheckpoint() != nil:
		return "leader.checkpoint"
	default:
		return "leader.upkeep"
	}
}

// table returns a target's table, if the target has its current version.
func (s *Service) table(target *clusterv1.Target) (*schema.Table, error) {
	table := s.Catalog.Current().Table(target.GetTableId())
	if table == nil || table.Version != target.TableVersion {
		return nil, catalog.ErrStale
	}
	return table, nil
}
