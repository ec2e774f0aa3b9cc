// Package upkeep is a replica's part in repairs and moves: it hashes its rows, takes those that it lacks
// from another replica, and purges what is dead.
package upkeep

import (
	"context"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/environment"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/services/storage/internal/consensus"
	"github.com/hengedb/henge/services/storage/internal/engine"
	"github.com/hengedb/henge/services/storage/internal/lookups"
	"github.com/hengedb/henge/services/storage/internal/peers"
)

var errBehind = fault.New(fault.Unavailable, "a replica has yet to apply the latest change to its range; retry")

// Service is safe for concurrent use.
type Service struct {
	Env    environment.Env
	Engine *engine.Engine
	Ring   *peers.Ring
	// Lookups are the indexes of tunable tables.
	Lookups *lookups.Store
	// Transfers limits the bytes that the node sends to replicas that are being filled.
	Transfers *rate.Limiter
	// PurgeDelay is how long a tombstone is kept at least.
	PurgeDelay time.Duration

	// memories holds a *memory for each *consensus.Group.
	memories sync.Map
}

// replica is one of the node's replicas, for the length of a step.
type replica struct {
	*Service
	group   *consensus.Group
	warrant *clusterv1.Warrant
}

// Serve carries out a step of a repair.
func (s *Service) Serve(ctx context.Context, group *consensus.Group, upkeep *clusterv1.Upkeep) (upkept *clusterv1.Upkept, err error) {
	ctx, span := s.Env.StartSpan(ctx, spanName(upkeep))
	defer func() {
		if cost := upkept.GetCost(); cost > 0 {
			span.Count("bytes", int(cost))
		}
		span.End(err)
	}()
	r := replica{s, group, upkeep.Warrant}
	if err := r.vouch(upkeep.Key); err != nil {
		return nil, err
	}
	switch step := upkeep.Step.(type) {
	case *clusterv1.Upkeep_Glance:
		return r.glance()
	case *clusterv1.Upkeep_Survey:
		return r.survey(ctx, step.Survey)
	case *clusterv1.Upkeep_Mend:
		return r.mend(ctx, step.Mend, false)
	case *clusterv1.Upkeep_Attest:
		return &clusterv1.Upkept{}, r.attest(step.Attest)
	case *clusterv1.Upkeep_Condemn:
		return &clusterv1.Upkept{}, group.Note(func(notes *clusterv1.Notes) { notes.Condemned = true })
	case *clusterv1.Upkeep_ListEntries:
		return r.listEntries(step.ListEntries)
	case *clusterv1.Upkeep_ListDead:
		return r.listDead(ctx, step.ListDead)
	case *clusterv1.Upkeep_Bury:
		return r.bury(ctx, step.Bury)
	case *clusterv1.Upkeep_Purge:
		return r.purge(step.Purge)
	case *clusterv1.Upkeep_Tend:
		return s.Lookups.Tend(ctx, group.Range(), step.Tend)
	case *clusterv1.Upkeep_OpenTransfer:
		return r.openTransfer()
	case *clusterv1.Upkeep_CompareLeaves:
		return r.compareLeaves(ctx, step.CompareLeaves)
	case *clusterv1.Upkeep_PullRows:
		return r.pullRows(ctx, step.PullRows)
	default:
		return nil, fault.New(fault.Internal, "a replica does not serve %T", step)
	}
}

// vouch checks that the replica is at the warrant's epoch, and still has a key's table. Whatever reads
// rows calls it afterwards, so that rows which were dropped meanwhile are not taken for missing.
func (r replica) vouch(key []byte) error {
	if r.warrant.GetEpoch() > r.group.Range().Epoch {
		return errBehind
	}
	if r.Ring.Catalog.Current().TableDropped(tableOf(key)) {
		return catalog.ErrStale
	}
	return r.group.Vouch(r.warrant, key)
}

func tableOf(key []byte) uint64 {
	table, _, _ := keys.Locate(key)
	return table
}

// spanName is that of the step, such as "replica.survey".
func spanName(upkeep *clusterv1.Upkeep) string {
	message := upkeep.ProtoReflect()
	if step := message.WhichOneof(message.Descriptor().Oneofs().ByName("step")); step != nil {
		return "replica." + string(step.Name())
	}
	return "replica.upkeep"
}
