package faults

import (
	"math/rand/v2"
	"time"

	"github.com/hengedb/henge/test/cluster"
)

func killGateway(s *Scene) error {
	i := s.Random.IntN(len(s.Cluster.Gateways))
	s.note("%s", cluster.GatewayName(i))
	s.Cluster.KillGateway(i)
	s.last()
	return s.Cluster.StartGateway(i)
}

func killRepairer(s *Scene) error {
	i := s.Random.IntN(s.Cluster.Repairers())
	s.note("%s", cluster.RepairerName(i))
	s.Cluster.KillRepairer(i)
	s.last()
	return s.Cluster.StartRepairer(i)
}

func killRouter(s *Scene) error {
	i := s.Random.IntN(len(s.Cluster.Routers))
	s.note("%s", cluster.RouterName(i))
	s.Cluster.KillRouter(i)
	s.last()
	return s.Cluster.StartRouter(i)
}

// killRouterInCommit strikes when a router has prepared a transaction and asks its anchor for the
// decision. That request is its last, and arrives or not. Others must then free the locks.
func killRouterInCommit(decided bool) func(*Scene) error {
	return func(s *Scene) error {
		i := s.Random.IntN(len(s.Cluster.Routers))
		name, struck, silent := cluster.RouterName(i), make(chan struct{}), false
		s.note("%s", name)
		restore := s.weather.add(func(p packet, _ *rand.Rand) fate {
			if silent {
				return fate{drop: p.from == name || p.to == name}
			}
			if evaluate := p.request.GetLead().GetEvaluate(); p.from == name && len(evaluate.GetPrepared()) > 0 && !evaluate.Prepare {
				silent = true
				close(struck)
				return fate{drop: !decided}
			}
			return fate{}
		})
		select {
		case <-struck:
		case <-time.After(40 * s.Tick):
			restore()
			return errNoChance
		}
		s.Cluster.KillRouter(i)
		restore()
		s.last()
		return s.Cluster.StartRouter(i)
	}
}
