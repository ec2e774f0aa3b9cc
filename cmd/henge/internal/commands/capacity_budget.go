package commands

import (
	"fmt"

	"github.com/hengedb/henge/cmd/henge/internal/rates"
	"github.com/hengedb/henge/cmd/henge/internal/tabledef"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/capacity"
)

// budget is the capacity of a table or of its index or, without a table, its keyspace's quota.
type budget struct {
	table, index string
	*hengev1.DescribeCapacityResponse
}

func newBudget(table, index string, capacity *hengev1.Capacity) budget {
	return budget{table, index, &hengev1.DescribeCapacityResponse{Capacity: capacity}}
}

// budgetOf returns that of a table, of a view, or of the index that the flag names.
func budgetOf(table *tabledef.Table, index optionalFlag) (budget, error) {
	switch base := table.GetViewOf(); {
	case base != "" && index.set:
		return budget{}, fmt.Errorf("%s is a view, which has no indexes; name its table %s", table.GetName(), base)
	case base != "":
		return newBudget(base, table.GetName(), table.GetCapacity()), nil
	case index.set:
		found, err := table.Index(index.text)
		return newBudget(table.GetName(), index.text, found.GetCapacity()), err
	default:
		return newBudget(table.GetName(), "", table.GetCapacity()), nil
	}
}

// readBudgets needs no metering service. The quota comes first, and then the tables named, or else all, each with
// those of its indexes that have capacity of their own.
func (c *call) readBudgets(names []string, index optionalFlag) ([]budget, error) {
	quota, err := c.quotaOf(c.Keyspace)
	if err != nil {
		return nil, err
	}
	tables, err := c.describeTables(names)
	if err != nil {
		return nil, err
	}
	// The catalog has checked the quota already.
	ceilings, _ := capacity.Ceilings("quota", quota)
	budgets := []budget{newBudget("", "", ceilings)}
	for _, table := range tables {
		own, err := budgetOf(&tabledef.Table{Table: table}, index)
		if err != nil {
			return nil, err
		}
		budgets = append(budgets, own)
		for _, ix := range table.GetIndexes() {
			if own.index == "" && ix.GetCapacity() != nil {
				budgets = append(budgets, newBudget(table.GetName(), ix.GetName(), ix.GetCapacity()))
			}
		}
	}
	return budgets, nil
}

func (b budget) title(keyspace string) string {
	switch {
	case b.table == "":
		return "quota of " + keyspace
	case b.index == "":
		return "table " + b.table
	default:
		return "index " + b.index + " of " + b.table
	}
}

func (b budget) setting() string {
	switch {
	case b.table == "":
		return rates.DescribeQuota(b.GetCapacity().GetOnDemand())
	case b.index == "":
		return rates.Describe(b.GetCapacity())
	default:
		return describeShare(b.GetCapacity())
	}
}

// describeShare is for the capacity of an index or a view.
func describeShare(own *hengev1.Capacity) string {
	if own == nil {
		return "drawing on its table's"
	}
	return rates.Describe(own)
}
