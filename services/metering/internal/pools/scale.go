package pools

import (
	"context"
	"encoding/binary"
	"slices"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/capacity"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/lease"
	"github.com/hengedb/henge/pkg/lifecycle"
)

// peers are the metering services that etcd lists.
type peers struct {
	self   catalog.Instance
	listed []catalog.Instance
}

// owns reports whether gateways would come here for a budget, if they could reach every instance.
func (p peers) owns(budget uint64) bool {
	key := binary.BigEndian.AppendUint64(make([]byte, 0, 8), budget)
	claim := p.self.Claim(key)
	return p.self.Address != "" && !slices.ContainsFunc(p.listed, func(i catalog.Instance) bool { return i.Claim(key) > claim })
}

// Share follows the other instances until ctx ends, so that exactly one scales down a table that has gone idle.
func (p *Pools) Share(ctx context.Context, address string) {
	catalog.Meters.Watch(ctx, p.etcd, p.env.Log, func(listed []catalog.Instance) {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.peers.self.Address, p.peers.listed = address, listed
	})
}

// decision is one of a pool that the budget of that name has.
type decision struct {
	lease.Decision
	name      string
	direction capacity.Direction
}

func (p *Pools) scale(ctx context.Context) {
	for lifecycle.Sleep(ctx, lease.Step) {
		for _, d := range p.decide() {
			p.announce(ctx, d)
		}
	}
}

func (p *Pools) decide() (decisions []decision) {
	now := p.lock()
	defer p.mu.Unlock()
	for _, a := range p.accounts {
		if a.budget.Capacity.GetAutoScaled() == nil {
			continue
		}
		for _, d := range capacity.Directions {
			if !p.watches(now, a, d) {
				continue
			}
			if made, changed := a.pools[d].Scale(now); changed {
				p.history.add(a, d, p.issuer, &hengev1.Scaling{Time: p.env.Now().Unix(), FromRate: made.From, ToRate: made.To, Demand: made.Demand})
				decisions = append(decisions, decision{made, a.budget.Name, d})
			}
		}
	}
	return decisions
}

// watches reports whether this instance sees a pool's load, and has something to do or to tell about it.
func (p *Pools) watches(now time.Duration, a *account, d capacity.Direction) bool {
	pool := a.pools[d]
	return pool != nil && (pool.Leased(now) || pool.Rate() > capacity.LimitOf(a.budget.Capacity, d).Min && p.peers.owns(a.budget.Id))
}

func (p *Pools) announce(ctx context.Context, d decision) {
	ctx, span := p.env.StartTrace(ctx, "capacity.scale")
	defer span.End(nil)
	units, cause := d.direction.String(), string(d.Cause)
	span.Text("table", d.name)
	span.Text("units", units)
	span.Text("cause", cause)
	span.Count("from", int(d.From))
	span.Count("to", int(d.To))
	span.Count("demand", int(d.Demand))
	p.env.Log.Info("a table was scaled", "table", d.name, "units", units, "from", d.From, "to", d.To, "demand", d.Demand, "cause", cause)
	p.scalings.Add(ctx, 1, metric.WithAttributes(attribute.String("of", d.name), attribute.String("units", units), attribute.String("cause", cause)))
}
