package commands

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/hengedb/henge/cmd/henge/internal/connection"
	"github.com/hengedb/henge/cmd/henge/internal/rates"
	"github.com/hengedb/henge/cmd/henge/internal/tabledef"
	"github.com/hengedb/henge/pkg/api/hengev1"
)

func capacityCommand(flags *connection.Flags) *cobra.Command {
	return group("capacity", "Set and show what tables and keyspaces may consume", setCapacityCommand(flags), quotaCommand(flags), showCapacityCommand(flags))
}

func setCapacityCommand(flags *connection.Flags) *cobra.Command {
	var change rates.Flags
	var index optionalFlag
	cmd := &cobra.Command{
		Use:   "set TABLE",
		Short: "Change the capacity of a table, a view or an index",
		Long:  "Change a table's capacity. What is left out stays as it is, and a change of mode takes both rates.\n--on-demand alone lifts every limit, and has an index or a view draw on its table's capacity again.",
		Example: "  henge capacity set films --provisioned --reads 1000 --writes 200\n  henge capacity set films --writes 500\n" +
			"  henge capacity set films --auto-scaled --reads 100:10000 --writes 10:1000\n  henge capacity set films --on-demand --reads none --writes 5000",
		Args: takes(1, 1),
		RunE: onTable(flags, func(c *call, table *tabledef.Table, _ []string) error {
			if !change.Given() {
				return errors.New("say what to change, such as --provisioned --reads 100 --writes 50; see `henge capacity set --help`")
			}
			b, err := budgetOf(table, index)
			if err != nil {
				return err
			}
			capacity, err := change.Capacity(b.GetCapacity())
			if err != nil {
				return err
			}
			set, err := c.client.Capacity().SetCapacity(c.ctx, &hengev1.SetCapacityRequest{Keyspace: c.Keyspace, Table: b.table, Index: b.index, Capacity: capacity})
			if err != nil {
				return err
			}
			b.Capacity = set.GetCapacity()
			return c.report(set, sentence("%s is %s", b.title(c.Keyspace), b.setting()))
		}),
	}
	change.Register(cmd.Flags())
	cmd.Flags().Var(&index, "index", "give the table's index of this `name` capacity of its own")
	return cmd
}

func quotaCommand(flags *connection.Flags) *cobra.Command {
	var change rates.Flags
	cmd := &cobra.Command{
		Use:     "quota [KEYSPACE]",
		Short:   "Show or change what a keyspace's tables may consume together",
		Example: "  henge capacity quota shop --reads 20000 --writes 5000\n  henge capacity quota shop --writes none",
		Args:    takes(0, 1),
	}
	cmd.RunE = connected(flags, func(c *call, args []string) error {
		name := c.Keyspace
		if len(args) > 0 {
			if name = args[0]; cmd.Flags().Changed("keyspace") && name != c.Keyspace {
				return fmt.Errorf("%.80q and --keyspace %.80q are two keyspaces; name one", name, c.Keyspace)
			}
		}
		quota, err := c.quotaOf(name)
		if err == nil && change.Given() {
			if quota, err = change.Quota(quota); err == nil {
				_, err = c.client.Capacity().SetQuota(c.ctx, &hengev1.SetQuotaRequest{Keyspace: name, Quota: quota})
			}
		}
		if err != nil {
			return err
		}
		return c.report(quota, sentence("the quota of keyspace %s is %s", name, rates.DescribeQuota(quota)))
	})
	change.RegisterQuota(cmd.Flags())
	return cmd
}

// quotaOf gives zeros for a keyspace that has none.
func (c *call) quotaOf(keyspace string) (*hengev1.Rates, error) {
	described, err := c.client.Schema().DescribeKeyspace(c.ctx, &hengev1.DescribeKeyspaceRequest{Name: keyspace})
	quota := described.GetKeyspace().GetQuota()
	return &hengev1.Rates{ReadUnits: quota.GetReadUnits(), WriteUnits: quota.GetWriteUnits()}, err
}
