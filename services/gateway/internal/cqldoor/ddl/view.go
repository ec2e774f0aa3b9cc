package ddl

import (
	"context"
	"time"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/layout"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/properties"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/refusal"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/syntax"
)

// buildPatience is how long CREATE waits for its view: less than the two seconds that the least patient drivers wait.
const buildPatience = 1500 * time.Millisecond

func (p *planner) createView(s *syntax.CreateView) (*clusterv1.Request, error) {
	base, existing := p.find(s.Table.Name), p.find(p.name.Table)
	switch {
	case s.Table.Keyspace != "" && s.Table.Keyspace != p.name.Keyspace:
		return nil, refusal.Invalid("Cannot create a materialized view on a table in a different keyspace")
	case base == nil:
		return nil, refusal.Invalid("Base table '%.80s.%.255s' doesn't exist", p.name.Keyspace, s.Table.Name)
	case existing != nil && existing.View():
		return nil, unless(p.lenient, p.exists())
	case existing != nil:
		return nil, refusal.Invalid("Cannot create materialized view '%s' - a table with the same name already exists", existing.Name)
	case max(len(s.Selectors), len(s.Where)) > limits.Columns:
		return nil, refusal.Invalid("A materialized view has at most %d columns, and as many relations", limits.Columns)
	case base.View() || base.Counters():
		return nil, refusal.Invalid("Materialized views are not supported on counter tables, or on other views")
	}
	settings, err := properties.Settle(s.Properties, nil)
	if err != nil {
		return nil, err
	}
	ofBase, _ := properties.Settle(nil, base)
	switch {
	case settings.TTL > 0:
		return nil, errViewTTL
	case ofBase.NoGrace:
		return nil, errNoGrace
	case settings.Mode == hengev1.Mode_MODE_TUNABLE:
		return nil, refusal.Invalid("A materialized view is always ordered; leave out its mode")
	}
	view := &hengev1.Index{Name: p.name.Table, Kind: hengev1.IndexKind_INDEX_KIND_VIEW, KeepsEmpty: true, Options: settings.Options}
	view.Options[properties.WhereOption] = s.WhereText
	if err := shapeView(view, base, s); err != nil {
		return nil, err
	}
	filter, err := p.viewFilter(base, s)
	if err != nil {
		return nil, err
	}
	if !base.Stored.Ordered() {
		return nil, refusal.Invalid("Table %s.%s is tunable, and a materialized view needs an ordered table. Make one, and copy the rows: %s", base.Keyspace, base.Name, orderedTwin(base))
	}
	p.announce(created, ofTable, view.Name)
	return indexing(base, filter, view), checkName("a view", view.Name)
}

// awaitView lets a view of a small table be read as soon as it is created.
func (p *planner) awaitView(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, buildPatience)
	defer cancel()
	for pause := 2 * time.Millisecond; ; pause = min(2*pause, 50*time.Millisecond) {
		if t, err := p.call.Core.Latest(ctx, p.name); err == nil && (t.IndexOf == nil || !t.IndexOf.Building()) {
			return
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			p.warn("View %s is still being built. Until it is listed in system.built_views, it cannot be read.", p.name.Table)
			return
		}
	}
}

// view returns the one that the statement names, or else the answer to that.
func (p *planner) view() (*layout.Table, error) {
	if t := p.find(p.name.Table); t != nil && t.View() {
		return t, nil
	}
	return nil, unless(p.lenient, p.missing("Materialized view"))
}

func (p *planner) alterView(s *syntax.AlterView) (*clusterv1.Request, error) {
	view, err := p.view()
	if view == nil {
		return nil, err
	}
	alter := &hengev1.AlterTableRequest{}
	err = configure(view, s.Properties, alter)
	p.announce(updated, ofTable, view.Name)
	return alteration(view, alter), err
}

func (p *planner) dropView() (*clusterv1.Request, error) {
	view, err := p.view()
	if view == nil {
		return nil, err
	}
	p.announce(dropped, ofTable, view.Name)
	return unindexing(view.Stored.IndexOf.Base, view.Name), nil
}
