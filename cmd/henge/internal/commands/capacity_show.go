package commands

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/hengedb/henge/cmd/henge/internal/connection"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/capacity"
	"github.com/hengedb/henge/pkg/fault"
)

func showCapacityCommand(flags *connection.Flags) *cobra.Command {
	var index optionalFlag
	cmd := &cobra.Command{
		Use: "show [TABLE]", Short: "Show the capacity of a table and its indexes, or of all the keyspace's, and how it is being used",
		Args: takes(0, 1), RunE: connected(flags, func(c *call, args []string) error { return showCapacity(c, args, index) }),
	}
	cmd.Flags().Var(&index, "index", "show the table's index of this `name` alone")
	return cmd
}

func showCapacity(c *call, args []string, index optionalFlag) error {
	if index.set && len(args) == 0 {
		return errors.New("--index needs its table's name")
	}
	budgets, err := c.readBudgets(args, index)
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
	tables, indexes := map[string]json.RawMessage{}, map[string]json.RawMessage{}
	for _, b := range budgets {
		into, name := tables, b.table
		if b.index != "" {
			into, name = indexes, b.table+"/"+b.index
		}
		if into[name], err = marshal(b.DescribeCapacityResponse); err != nil {
			return err
		}
	}
	quota := tables[""]
	delete(tables, "")
	return c.printJSON(map[string]any{"keyspace": c.Keyspace, "quota": quota, "tables": tables, "indexes": indexes, "live": unmetered == nil})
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
			live, err := c.client.Capacity().DescribeCapacity(ctx, &hengev1.DescribeCapacityRequest{Keyspace: c.Keyspace, Table: b.table, Index: b.index})
			if b.Reads, b.Writes = live.GetReads(), live.GetWrites(); fault.Is(err, fault.TableNotFound, fault.IndexNotFound) {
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
	scalings := [][]string{{"SCALED AT", "LIMIT", "UNITS", "FROM", "TO", "DEMAND/S"}}
	for _, b := range budgets {
		name := b.title(keyspace)
		settings = append(settings, []string{name, b.setting()})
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
					time.Unix(s.GetTime(), 0).UTC().Format(time.RFC3339), name, d.String(), humanize.Comma(s.GetFromRate()), humanize.Comma(s.GetToRate()), tenths(s.GetDemand()),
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
