package ddl

import (
	"cmp"
	"context"
	"maps"

	"google.golang.org/protobuf/proto"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/properties"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/refusal"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/syntax"
)

const replicationName, durableName = "replication", "durable_writes"

func (p *planner) createKeyspace(ctx context.Context, s *syntax.CreateKeyspace) (*clusterv1.Request, error) {
	if p.keyspace != nil {
		return nil, unless(p.lenient, p.exists())
	}
	k, err := p.settleKeyspace(ctx, s.Properties, &clusterv1.Keyspace{})
	if err != nil {
		return nil, err
	}
	if len(k.Replication) == 0 {
		return nil, refusal.Invalid("Missing mandatory option 'replication'")
	}
	p.announce(created, ofKeyspace, "")
	create := &hengev1.CreateKeyspaceRequest{Name: p.name.Keyspace, Replication: k.Replication, DefaultMode: k.DefaultMode, Options: k.Options}
	return &clusterv1.Request{Kind: &clusterv1.Request_CreateKeyspace{CreateKeyspace: create}}, nil
}

func (p *planner) alterKeyspace(ctx context.Context, s *syntax.AlterKeyspace) (*clusterv1.Request, error) {
	if p.keyspace == nil {
		return nil, unless(p.lenient, p.missing("Keyspace"))
	}
	old := p.keyspace.Keyspace
	k, err := p.settleKeyspace(ctx, s.Properties, old)
	if err != nil || proto.Equal(k, old) {
		return nil, err
	}
	alter := &hengev1.AlterKeyspaceRequest{Name: old.Name, DefaultMode: k.DefaultMode, SetOptions: map[string]string{}}
	if !maps.Equal(k.Replication, old.Replication) {
		alter.Replication = k.Replication
		for datacenter := range old.Replication {
			alter.Replication[datacenter] += 0 // That takes the keyspace out of one that is no longer named.
		}
	}
	for _, option := range []string{properties.SimpleOption, properties.UndurableOption} {
		alter.SetOptions[option] = k.Options[option]
	}
	p.announce(updated, ofKeyspace, "")
	return &clusterv1.Request{Kind: &clusterv1.Request_AlterKeyspace{AlterKeyspace: alter}}, nil
}

// settleKeyspace returns a keyspace as a WITH leaves it.
func (p *planner) settleKeyspace(ctx context.Context, given syntax.Properties, old *clusterv1.Keyspace) (*clusterv1.Keyspace, error) {
	k := proto.CloneOf(old)
	mark := func(option string, on bool) {
		k.Options = schema.WithOptions(k.Options, map[string]string{option: map[bool]string{true: "true"}[on]})
	}
	mode, modeErr := properties.Mode(given)
	replication, err := properties.Map(given, replicationName)
	if err := cmp.Or(properties.Known(given, replicationName, durableName, properties.ModeName), err, modeErr); err != nil {
		return nil, err
	}
	k.DefaultMode = cmp.Or(mode, k.DefaultMode)
	if _, is := given[durableName]; is {
		durable, err := properties.Boolean(given, durableName)
		if err != nil {
			return nil, err
		}
		mark(properties.UndurableOption, !durable)
	}
	if len(replication) > 0 {
		var simple bool
		k.Replication, simple, err = p.replication(ctx, replication, old)
		mark(properties.SimpleOption, simple)
	}
	return k, err
}

func (p *planner) dropKeyspace() (*clusterv1.Request, error) {
	if p.keyspace == nil {
		return nil, unless(p.lenient, p.missing("Keyspace"))
	}
	p.announce(dropped, ofKeyspace, "")
	drop := &hengev1.DropKeyspaceRequest{Name: p.name.Keyspace, DropTables: true}
	return &clusterv1.Request{Kind: &clusterv1.Request_DropKeyspace{DropKeyspace: drop}}, nil
}
