package commands

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/proto"

	"github.com/hengedb/henge/cmd/henge/internal/connection"
	"github.com/hengedb/henge/cmd/henge/internal/features"
	"github.com/hengedb/henge/cmd/henge/internal/rates"
	"github.com/hengedb/henge/cmd/henge/internal/tabledef"
	"github.com/hengedb/henge/pkg/api/hengev1"
)

func createTableCommand(flags *connection.Flags) *cobra.Command {
	table := &hengev1.Table{}
	var sort, descending, static []string
	var ttl ttlFlag
	var capacity rates.Flags
	var settings features.Flags
	cmd := &cobra.Command{
		Use:   "create TABLE COLUMN:TYPE... --key COL[,COL]",
		Short: "Create a table",
		Example: "  henge table create users id:text --key id --open\n" +
			"  henge table create readings sensor:text at:timestamp 'tags:set<text>' --key sensor --sort at --descending at",
		Args: takes(1, -1),
		RunE: connected(flags, func(c *call, args []string) (err error) {
			if table.Columns, err = parseColumns(args[1:], static); err != nil {
				return err
			}
			if err := setKey(table, sort, descending); err != nil {
				return err
			}
			table.Keyspace, table.Name = c.Keyspace, args[0]
			table.Stream, table.Expiry, table.Cache = settings.Change.GetStream(), settings.Change.GetExpiry(), settings.Change.GetCache()
			table.DeletionProtection = settings.Change.GetDeletionProtection()
			if ttl.seconds != nil {
				table.DefaultTtlSeconds = *ttl.seconds
			}
			if table.Capacity, err = capacity.Capacity(nil); err != nil {
				return err
			}
			created, err := c.client.Schema().CreateTable(c.ctx, &hengev1.CreateTableRequest{Table: table})
			if err != nil {
				return err
			}
			if capacity.Given() {
				return c.report(created, sentence("created table %s, %s", args[0], rates.Describe(table.GetCapacity())))
			}
			return c.report(created, sentence("created table %s", args[0]))
		}),
	}
	cmd.Flags().StringSliceVar(&table.PartitionKey, "key", nil, "the `columns` that choose a row's partition")
	cmd.Flags().StringSliceVar(&sort, "sort", nil, "the `columns` that order a partition's rows")
	cmd.Flags().StringSliceVar(&descending, "descending", nil, "the sort `columns` that go from high to low")
	cmd.Flags().StringSliceVar(&static, "static", nil, "the `columns` that have one value for a whole partition")
	cmd.Flags().BoolVar(&table.Open, "open", false, "let rows carry undeclared attributes")
	cmd.Flags().Var(&ttl, "ttl", "how long written values last by default, such as 90s, 12h or 30d")
	cmd.Flags().Var((*tabledef.ModeFlag)(&table.Mode), "mode", "how rows change: ordered or tunable (default the keyspace's)")
	settings.Register(cmd)
	capacity.Register(cmd.Flags())
	return cmd
}

func setKey(table *hengev1.Table, sort, descending []string) error {
	if len(table.GetPartitionKey()) == 0 {
		return errors.New("a table needs a partition key; name its columns with --key")
	}
	for _, name := range slices.Concat(table.GetPartitionKey(), sort) {
		if findColumn(table.GetColumns(), name) == nil {
			return fmt.Errorf("the key column %.80q is not declared; declare it after the table's name, as in: table create users id:text --key id", name)
		}
	}
	for _, name := range descending {
		if !slices.Contains(sort, name) {
			return fmt.Errorf("--descending names %.80q, which --sort does not", name)
		}
	}
	for _, name := range sort {
		table.ClusteringKey = append(table.ClusteringKey, &hengev1.ClusteringColumn{Name: name, Descending: slices.Contains(descending, name)})
	}
	return nil
}

func alterTableCommand(flags *connection.Flags) *cobra.Command {
	var add, static []string
	var settings features.Flags
	request := &settings.Change
	cmd := &cobra.Command{
		Use:     "alter TABLE",
		Short:   "Change columns and settings while the table serves",
		Example: "  henge table alter users --add email:text --drop fax\n  henge table alter sessions --stream --retention 7d --expire-by ends\n  henge table alter films --cache --staleness 500ms",
		Args:    takes(1, 1),
		RunE: connected(flags, func(c *call, args []string) (err error) {
			if request.AddColumns, err = parseColumns(add, static); err != nil {
				return err
			}
			if proto.Size(request) == 0 {
				return errors.New("say what to change, such as --add email:text or --stream; see `henge table alter --help`")
			}
			request.Keyspace, request.Table = c.Keyspace, args[0]
			altered, err := c.client.Schema().AlterTable(c.ctx, request)
			if err != nil {
				return err
			}
			return c.report(altered, sentence("altered table %s", args[0]))
		}),
	}
	cmd.Flags().StringArrayVar(&add, "add", nil, "add a `COLUMN:TYPE`; may be repeated")
	cmd.Flags().StringSliceVar(&request.DropColumns, "drop", nil, "drop `columns` and their values, for good")
	cmd.Flags().StringSliceVar(&static, "static", nil, "the added `columns` that have one value for a whole partition")
	settings.Register(cmd)
	settings.RegisterOff(cmd)
	return cmd
}

// parseColumns splits each declaration at its last colon, since no type has one.
func parseColumns(declarations, static []string) ([]*hengev1.Column, error) {
	var columns []*hengev1.Column
	for _, declaration := range declarations {
		colon := strings.LastIndexByte(declaration, ':')
		if colon < 0 {
			return nil, fmt.Errorf("%.80q has no type; declare a column as COLUMN:TYPE, such as title:text", declaration)
		}
		columns = append(columns, &hengev1.Column{Name: declaration[:colon], Type: declaration[colon+1:]})
	}
	for _, name := range static {
		column := findColumn(columns, name)
		if column == nil {
			return nil, fmt.Errorf("--static names %.80q, which this command does not declare", name)
		}
		column.IsStatic = true
	}
	return columns, nil
}

func findColumn(columns []*hengev1.Column, name string) *hengev1.Column {
	if i := slices.IndexFunc(columns, func(column *hengev1.Column) bool { return column.GetName() == name }); i >= 0 {
		return columns[i]
	}
	return nil
}
