package commands

import (
	"encoding/json"
	"fmt"
	"time"

	"github.com/dustin/go-humanize"
	"golang.org/x/sync/errgroup"

	"github.com/hengedb/henge/cmd/henge/internal/rates"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/capacity"
	"github.com/hengedb/henge/pkg/fault"
)

// describeWidth is how many tables are asked about at once.
const describeWidth = 16

// budget is a table's capacity or, without a table, its keyspace's quota.
type budget struct {
	table string
	*hengev1.DescribeCapacityResponse
}

func showCapacity(c *call, args []string) error {
	budgets, err := c.readBudgets(args)
	if err != nil {
		return err
	}
	unmetered := c.addLiveFigures(budgets)
	if c.ctx.Err() != nil {
		return c.ctx.Err()
	}
	if unmetered != nil {
		c.note("live figures are missing: %v", unmetered)
	}
	if !c.JSON {
		return c.printGrids(budgetGrids(c.Keyspace, budgets, len(args) > 0)...)
	}
	tables := map[string]json.RawMessage{}
	for _, b := range budgets {
		if tables[b.table], err = marshal(b.DescribeCapacityResponse); err != nil {
			return err
		}
	}
	quota := tables[""]
	delete(tables, "")
	return c.printJSON(map[string]any{"keyspace": c.Keyspace, "quota": quota, "tables": tables, "live": unmetered == nil})
}

// readBudgets needs no metering service. The quota comes first, and then the tables named, or else all.
func (c *call) readBudgets(names []string) ([]budget, error) {
	quota, err := c.quotaOf(c.Keyspace)
	if err != nil {
		return nil, err
	}
	if len(names) == 0 {
		listed, err := c.client.Schema().ListTables(c.ctx, &hengev1.ListTablesRequest{Keyspace: c.Keyspace})
		if names = listed.GetTables(); err != nil {
			return nil, err
		}
	}
	budgets := make([]budget, 1+len(names))
	// The catalog has checked the quota already.
	ceilings, _ := capacity.Ceilings("quota", quota)
	budgets[0] = budget{"", &hengev1.DescribeCapacityResponse{Capacity: ceilings}}
	describes, ctx := errgroup.WithContext(c.ctx)
	describes.SetLimit(describeWidth)
	for i, name := range names {
		describes.Go(func() error {
			described, err := c.client.Schema().DescribeTable(ctx, &hengev1.DescribeTableRequest{Keyspace: c.Keyspace, Table: name})
			budgets[1+i] = budget{name, &hengev1.DescribeCapacityResponse{Capacity: described.GetTable().GetCapacity()}}
			return err
		})
	}
	return budgets, describes.Wait()
}

// addLiveFigures stops at the first failure, and keeps what it has by then.
func (c *call) addLiveFigures(budgets []budget) error {
	describes, ctx := errgroup.WithContext(c.ctx)
	describes.SetLimit(describeWidth)
	for _, b := range budgets {
		if b.GetCapacity() == nil {
			continue
		}
		describes.Go(func() error {
			live, err := c.client.Capacity().DescribeCapacity(ctx, &hengev1.DescribeCapacityRequest{Keyspace: c.Keyspace, Table: b.table})
			if b.Reads, b.Writes = live.GetReads(), live.GetWrites(); fault.Is(err, fault.TableNotFound) {
				return nil
			}
			return err
		})
	}
	return describes.Wait()
}

func budgetGrids(keyspace string, budgets []budget, withScalings bool) [][][]string {
	var settings [][]string
	pools := [][]string{{"LIMIT", "UNITS", "RATE/S", "CONSUMED/S", "THROTTLED/S", "BALANCE", "GATEWAYS"}}
	scalings := [][]string{{"SCALED AT", "UNITS", "FROM", "TO", "DEMAND/S"}}
	for _, b := range budgets {
		name, setting := "table "+b.table, rates.Describe(b.GetCapacity())
		if b.table == "" {
			name, setting = "quota of "+keyspace, rates.DescribeQuota(b.GetCapacity().GetOnDemand())
		}
		settings = append(settings, []string{name, setting})
		for _, d := range capacity.Directions {
			pool := [...]*hengev1.PoolStatus{b.GetReads(), b.GetWrites()}[d]
			if pool == nil {
				continue
			}
			pools = append(pools, []string{
				name, d.String(), humanize.Comma(pool.GetRate()), tenths(pool.GetConsumed()), tenths(pool.GetThrottled()), tenths(pool.GetBalance()), fmt.Sprint(pool.GetGateways()),
			})
			for _, s := range pool.GetScalings() {
				scalings = append(scalings, []string{
					time.Unix(s.GetTime(), 0).UTC().Format(time.RFC3339), d.String(), humanize.Comma(s.GetFromRate()), humanize.Comma(s.GetToRate()), tenths(s.GetDemand()),
				})
			}
		}
	}
	grids := [][][]string{settings}
	if len(pools) > 1 {
		grids = append(grids, pools)
	}
	if len(scalings) > 1 && withScalings {
		grids = append(grids, scalings)
	}
	return grids
}

func tenths(units float64) string { return humanize.CommafWithDigits(units, 1) }
