package pools

import (
	"context"
	"slices"
	"time"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/capacity"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/lifecycle"
)

const (
	keptScalings = 20
	savePause    = time.Second
)

// history is what auto scaling has done, here or in another instance. etcd has a copy, which may lag.
type history struct {
	// records are by budget. Each is replaced, and never changed.
	records map[uint64]*clusterv1.Scaled
	// unsaved has the budgets whose record etcd has yet to take, or to remove.
	unsaved map[uint64]bool
	changed chan struct{}
}

func newHistory() history {
	return history{records: map[uint64]*clusterv1.Scaled{}, unsaved: map[uint64]bool{}, changed: make(chan struct{}, 1)}
}

func (h history) scalings(budget uint64, d capacity.Direction) []*hengev1.Scaling {
	if pools := h.records[budget].GetPools(); int(d) < len(pools) {
		return pools[d].Scalings
	}
	return nil
}

func (h history) add(a *account, scaled capacity.Direction, writer uint64, scaling *hengev1.Scaling) {
	record := &clusterv1.Scaled{Budget: a.budget.Id, Version: a.budget.Version, Writer: writer}
	for _, d := range capacity.Directions {
		scalings := h.scalings(a.budget.Id, d)
		if d == scaled {
			scalings = append(slices.Clone(scalings[max(len(scalings)+1-keptScalings, 0):]), scaling)
		}
		record.Pools = append(record.Pools, &clusterv1.ScaledPool{Rate: a.pools[d].Rate(), Scalings: scalings})
	}
	h.records[a.budget.Id] = record
	h.markUnsaved(a.budget.Id)
}

func (h history) markUnsaved(budget uint64) {
	h.unsaved[budget] = true
	select {
	case h.changed <- struct{}{}:
	default:
	}
}

// prune removes the records of budgets that are gone, or are no longer auto scaled.
func (h history) prune(snapshot *catalog.Snapshot) {
	for _, record := range h.records {
		h.removeIfObsolete(snapshot, record)
	}
}

func (h history) removeIfObsolete(snapshot *catalog.Snapshot, record *clusterv1.Scaled) {
	if record.Version <= snapshot.Revision() && snapshot.Budget(record.Budget).GetCapacity().GetAutoScaled() == nil {
		delete(h.records, record.Budget)
		h.markUnsaved(record.Budget)
	}
}

// restore takes a record from etcd, unless it is this run's own or there is a newer one to save.
func (p *Pools) restore(record *clusterv1.Scaled) {
	now := p.lock()
	defer p.mu.Unlock()
	if record.Writer == p.issuer || p.history.unsaved[record.Budget] {
		return
	}
	p.history.records[record.Budget] = record
	p.history.removeIfObsolete(p.snapshot, record)
	if a := p.accounts[record.Budget]; a != nil {
		a.adopt(now, record)
	}
}

func (a *account) adopt(now time.Duration, record *clusterv1.Scaled) {
	for d, kept := range record.GetPools() {
		if d < len(a.pools) && a.pools[d] != nil {
			a.pools[d].Adopt(now, kept.Rate)
		}
	}
}

// save keeps etcd up to date until ctx ends. Nothing waits for it.
func (p *Pools) save(ctx context.Context) {
	for {
		budget, record, found := p.takeUnsaved()
		if !found {
			select {
			case <-p.history.changed:
				continue
			case <-ctx.Done():
				return
			}
		}
		if catalog.StoreScaled(ctx, p.etcd, budget, record) != nil {
			p.mu.Lock()
			p.history.markUnsaved(budget)
			p.mu.Unlock()
			if !lifecycle.Sleep(ctx, savePause) {
				return
			}
		}
	}
}

func (p *Pools) takeUnsaved() (budget uint64, _ *clusterv1.Scaled, found bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for budget := range p.history.unsaved {
		delete(p.history.unsaved, budget)
		return budget, p.history.records[budget], true
	}
	return 0, nil, false
}
