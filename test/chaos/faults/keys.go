package faults

import (
	"context"
	"errors"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/masterkey"
)

func rotateKey(s *Scene) error {
	if s.Cluster.MasterKey == "" {
		return errNoChance
	}
	s.operator.Lock()
	defer s.operator.Unlock()
	keys, err := masterkey.Rotate(s.Cluster.MasterKey)
	if err == nil {
		s.note("to number %d", keys.Current().Number)
	}
	return err
}

// retireKeys takes the nodes at their word. A later loss of power shows any that reported a key too early.
func retireKeys(s *Scene) error {
	if s.Cluster.MasterKey == "" {
		return errNoChance
	}
	var status *hengev1.StatusResponse
	err := s.ask(func(ctx context.Context) (err error) {
		status, err = s.Client.Cluster().Status(ctx, &hengev1.StatusRequest{NodesOnly: true})
		return err
	})
	if err != nil {
		return err
	}
	s.operator.Lock()
	defer s.operator.Unlock()
	retired, err := masterkey.Retire(s.Cluster.MasterKey, status.Nodes)
	if errors.Is(err, masterkey.ErrInUse) || err == nil && len(retired) == 0 {
		return errNoChance
	}
	s.note("%v", retired)
	return err
}
