//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/lifecycle"
	"github.com/hengedb/henge/test/soak/fleet"
)

// reportsToCover is how many reports must be acknowledged after a charge before one surely held it.
// One may have been on its way, and the next made from what had been collected before.
const reportsToCover = 3

// account bounds what the usage ledger may say of a table that only one gateway writes, at one unit a put.
type account struct {
	table   string
	gateway *fleet.Instance
	// client never retries, so each of its calls is one attempt.
	client *client.Client

	mu sync.Mutex
	// most counts the puts that may have been charged, and answered those that were.
	most, answered int
	// reported is how many of those answered are surely in the ledger, or forgiven.
	reported int
	// forgiven is what gateways that were killed may not have reported, since the last closing.
	forgiven int
	// ends counts the gateway's processes that have ended.
	ends    int
	tooHigh error
}

func (r *run) openAccounts(ctx context.Context) (err error) {
	for _, gateway := range r.fleet.Of(fleet.Gateway) {
		a := &account{table: strings.ReplaceAll(gateway.Name, "-", "_"), gateway: gateway}
		if a.client, err = r.fleet.Dial([]*fleet.Instance{gateway}, client.WithRetryBudget(0), client.WithOutageBudget(0)); err != nil {
			return err
		}
		table := &hengev1.Table{Name: a.table, PartitionKey: []string{"key"}, Columns: []*hengev1.Column{{Name: "key", Type: "bigint"}}}
		if _, err := r.client.Schema().CreateTable(ctx, &hengev1.CreateTableRequest{Table: table}); err != nil {
			return err
		}
		gateway.OnEnd(a.gatewayEnded)
		r.accounts = append(r.accounts, a)
	}
	return nil
}

func (a *account) locked(do func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	do()
}

func (a *account) spend(ctx context.Context) {
	for key := int64(0); lifecycle.Sleep(ctx, tick/2); key++ {
		a.locked(func() { a.most++ })
		// It waits for the gateway's own timeout, so that few puts are left in doubt.
		_, err := a.client.Put(context.WithoutCancel(ctx), &hengev1.PutRequest{Table: a.table, Row: client.Columns{"key": client.Bigint(key % 100)}})
		a.locked(func() {
			if err == nil {
				a.answered++
			} else if !fault.Is(err, fault.OutcomeUnknown) {
				a.most--
			}
		})
	}
}

func (a *account) gatewayEnded(killed bool) {
	a.locked(func() {
		if killed {
			a.forgiven += a.answered - a.reported + 1 // One more answer may be on its way.
		}
		a.reported, a.ends = a.answered, a.ends+1
	})
}

// watch follows the gateway's reports, and the ledger, which must never be too high.
func (a *account) watch(ctx context.Context, through *client.Client) {
	type mark struct{ ends, answered, reports int }
	var marks []mark
	for lifecycle.Sleep(ctx, time.Second) {
		var now mark
		a.locked(func() { now.ends, now.answered = a.ends, a.answered })
		if metrics, err := a.gateway.Metrics(ctx); err == nil {
			now.reports = int(metrics.Sum("henge_gateway_usage_reports_total"))
			marks = append(marks, now)
			a.locked(func() {
				for ; len(marks) > 0 && (marks[0].ends != a.ends || marks[0].reports+reportsToCover <= now.reports); marks = marks[1:] {
					if marks[0].ends == a.ends {
						a.reported = max(a.reported, marks[0].answered)
					}
				}
			})
		}
		briefly, cancel := context.WithTimeout(ctx, time.Second)
		_, _ = a.ledger(briefly, through) // A fault may be in the way.
		cancel()
	}
}

func (a *account) ledger(ctx context.Context, through *client.Client) (units int, _ error) {
	usage, err := through.Capacity().Usage(ctx, &hengev1.UsageRequest{Table: a.table})
	for _, entry := range usage.GetEntries() {
		units += int(entry.Consumed.WriteUnits)
	}
	a.locked(func() {
		if units > a.most && a.tooHigh == nil {
			a.tooHigh = fmt.Errorf("the ledger has %d units for %s, which can have been charged at most %d", units, a.table, a.most)
		}
	})
	return units, err
}

// closeAccounts checks the ledger, and then starts the bounds afresh from it, so that no round's slack hides the next one's faults.
func (r *run) closeAccounts(ctx context.Context) error {
	for _, meter := range r.fleet.Of(fleet.Metering) {
		if err := awaitZero(ctx, meter, "henge_metering_reports_waiting"); err != nil {
			return err
		}
	}
	for _, a := range r.accounts {
		if err := awaitZero(ctx, a.gateway, "henge_gateway_usage_backlog"); err != nil {
			return err
		}
		var units int
		err := fleet.Await(ctx, func(ctx context.Context) (err error) {
			if units, err = a.ledger(ctx, r.client); err == nil && units < a.answered-a.forgiven {
				return fmt.Errorf("the ledger has %d units for %s, which was charged %d, of which at most %d died with a gateway", units, a.table, a.answered, a.forgiven)
			}
			return err
		})
		if err := errors.Join(err, a.tooHigh); err != nil {
			return err
		}
		r.totals.lost, r.totals.forgiven = r.totals.lost+max(a.answered-units, 0), r.totals.forgiven+a.forgiven
		a.locked(func() { a.most, a.answered, a.reported, a.forgiven = units, units, units, 0 })
	}
	return nil
}

func awaitZero(ctx context.Context, i *fleet.Instance, gauge string) error {
	return fleet.Await(ctx, func(ctx context.Context) error {
		metrics, err := i.Metrics(ctx)
		if waiting := metrics.Sum(gauge); waiting != 0 {
			return fmt.Errorf("%s of %s is %v", gauge, i.Name, waiting)
		}
		return err
	})
}
