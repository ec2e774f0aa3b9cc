// Package upkeep is a replica's part in repairs and moves: it hashes its rows, takes those that it lacks
// from another replica, and purges what is dead.
package upkeep

import (
	"context"

	"golang.org/x/time/rate"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/environment"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/services/storage/internal/consensus"
	"github.com/hengedb/henge/services/storage/internal/engine"
	"github.com/hengedb/henge/services/storage/internal/peers"
)

// Service is safe for concurrent use.
type Service struct {
	Env    environment.Env
	Engine *engine.Engine
	Ring   *peers.Ring
	// Transfers limits the bytes that the node sends to replicas that are being filled.
	Transfers *rate.Limiter
}

// Serve carries out a step of a repair.
func (s *Service) Serve(context.Context, *consensus.Group, *clusterv1.Upkeep) (*clusterv1.Upkept, error) {
	return nil, fault.New(fault.Internal, "a storage node does not serve repairs")
}

// Fill takes tunable rows from another replica, for a move.
func (s *Service) Fill(context.Context, *consensus.Group, *clusterv1.Fill) (*clusterv1.Filled, error) {
	return nil, fault.New(fault.Internal, "a storage node does not serve moves")
}
