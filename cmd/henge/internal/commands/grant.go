package commands

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"
	"google.golang.org/protobuf/proto"

	"github.com/hengedb/henge/cmd/henge/internal/connection"
	"github.com/hengedb/henge/cmd/henge/internal/rowjson"
	"github.com/hengedb/henge/cmd/henge/internal/tabledef"
	"github.com/hengedb/henge/cmd/henge/internal/terminal"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/pkg/value"
)

const permissionNames = "select, modify, create, alter, drop, authorize, describe, monitor, operate or all"

func grantCommand(flags *connection.Flags) *cobra.Command {
	cmd := grantsCommand(flags, "grant", "to", func(c *call, role string, grants []*hengev1.Grant) error {
		granted, err := c.client.Access().Grant(c.ctx, &hengev1.GrantRequest{Role: role, Grants: grants})
		if err != nil {
			return err
		}
		return c.report(granted, sentence("granted to %s", role))
	})
	cmd.Short = "Give a user or role permissions"
	cmd.Example = "  henge grant select,modify on keyspace shop to app\n  henge grant select on table staff to everyone --columns name,room\n" +
		"  henge grant select,modify on table notes to everyone --own-rows"
	return cmd
}

func revokeCommand(flags *connection.Flags) *cobra.Command {
	cmd := grantsCommand(flags, "revoke", "from", func(c *call, role string, grants []*hengev1.Grant) error {
		response, err := c.client.Access().Revoke(c.ctx, &hengev1.RevokeRequest{Role: role, Grants: grants})
		if err != nil {
			return err
		}
		if response.Revoked == 0 {
			return fmt.Errorf("%s has no such grant, so nothing was revoked; `henge user show` lists those that it has through roles or on a wider scope", role)
		}
		return c.report(response, sentence("revoked %s from %s", english.Plural(int(response.Revoked), "grant", ""), role))
	})
	cmd.Short = "Take grants away; without limits, the limited ones too"
	cmd.Example = "  henge revoke modify on keyspace shop from app"
	return cmd
}

func grantsCommand(flags *connection.Flags, verb, preposition string, send func(c *call, role string, grants []*hengev1.Grant) error) *cobra.Command {
	var like hengev1.Grant
	var partitions []string
	cmd := &cobra.Command{
		Use:  verb + " PERMISSION,... on (cluster | keyspace NAME | table NAME) " + preposition + " ROLE",
		Long: "The permissions are " + permissionNames + ".", Args: takes(5, 6),
	}
	cmd.RunE = connected(flags, func(c *call, args []string) (err error) {
		words := strings.ToLower(args[1] + " " + args[2] + " " + args[len(args)-2])
		switch named := len(args) == 6 && args[3] != ""; {
		case words == "on cluster "+preposition && len(args) == 5:
		case words == "on keyspace "+preposition && named:
			like.Keyspace = args[3]
		case words == "on table "+preposition && named:
			like.Keyspace, like.Table = c.Keyspace, args[3]
		default:
			return fmt.Errorf("usage: %s", cmd.UseLine())
		}
		// An empty variable in a script must not grant every column.
		if cmd.Flags().Changed("columns") && len(like.Columns) == 0 {
			return errors.New("--columns needs at least one")
		}
		if like.Partitions, err = c.parsePartitions(&like, partitions); err != nil {
			return err
		}
		grants, err := parsePermissions(args[0], &like)
		if err != nil {
			return err
		}
		return send(c, args[len(args)-1], grants)
	})
	cmd.Flags().StringSliceVar(&like.Columns, "columns", nil, "only these columns or attributes, beside the key, as `NAME,...`")
	cmd.Flags().StringArrayVar(&partitions, "partition", nil, "only this partition, as `COLUMN=VALUE` or a JSON object; may be repeated")
	cmd.Flags().BoolVar(&like.OwnRows, "own-rows", false, "only the partitions whose first key column is the user's name")
	return cmd
}

// parsePermissions returns a grant like the given one for each.
func parsePermissions(list string, like *hengev1.Grant) (grants []*hengev1.Grant, _ error) {
	var permissions []hengev1.Permission
	for name := range strings.SplitSeq(strings.ToUpper(list), ",") {
		name = strings.TrimSpace(name)
		if p := hengev1.Permission(hengev1.Permission_value["PERMISSION_"+name]); p != 0 {
			permissions = append(permissions, p)
		} else if name == "ALL" {
			permissions = append(permissions, schema.Grantable(like)...)
		} else {
			return nil, fmt.Errorf("%.40q is not a permission; use %s", strings.ToLower(name), permissionNames)
		}
	}
	for _, p := range permissions {
		g := proto.CloneOf(like)
		g.Permission, grants = p, append(grants, g)
	}
	return grants, nil
}

func (c *call) parsePartitions(on *hengev1.Grant, arguments []string) (partitions []*hengev1.Partition, _ error) {
	if len(arguments) == 0 {
		return nil, nil
	}
	if on.Table == "" {
		return nil, errors.New("--partition is for a grant on a table")
	}
	table, err := tabledef.Describe(c.ctx, c.client.Schema(), on.Keyspace, on.Table)
	if err != nil {
		return nil, err
	}
	for _, argument := range arguments {
		row, err := c.parseArgument(table, rowjson.Plain, argument)
		if err != nil {
			return nil, err
		}
		columns := table.GetPartitionKey()
		leading := columns[:min(len(row), len(columns))]
		if len(row) == 0 || len(row) > len(columns) || slices.ContainsFunc(leading, func(name string) bool { return row[name] == nil }) {
			return nil, fmt.Errorf("--partition takes the partition key (%s) or its leading columns", strings.Join(columns, ", "))
		}
		partition := &hengev1.Partition{}
		for _, name := range leading {
			partition.Key = append(partition.Key, row[name].Proto())
		}
		partitions = append(partitions, partition)
	}
	return partitions, nil
}

// grantGrid lists those of a role, which comes first, and of the roles that it has.
func grantGrid(roles []*hengev1.Role) [][]string {
	grid := [][]string{{"PERMISSION", "ON", "COLUMNS", "ROWS", "THROUGH"}}
	for i, role := range roles {
		through := role.Name
		if i == 0 {
			through = ""
		} else if role.Superuser {
			grid = append(grid, []string{"all", "cluster", "", "", through})
		}
		for _, g := range role.Grants {
			on := "cluster"
			if g.Table != "" {
				on = "table " + g.Keyspace + "." + g.Table
			} else if g.Keyspace != "" {
				on = "keyspace " + g.Keyspace
			}
			grid = append(grid, []string{strings.ToLower(strings.TrimPrefix(g.Permission.String(), "PERMISSION_")), on, strings.Join(g.Columns, ", "), grantedRows(g), through})
		}
	}
	if len(grid) == 1 {
		return grid
	}
	return terminal.WithoutEmptyColumns(grid)
}

func grantedRows(g *hengev1.Grant) string {
	var rows []string
	if g.OwnRows {
		rows = append(rows, "own")
	}
	for _, partition := range g.Partitions {
		var key []string
		for _, given := range partition.Key {
			v, _ := value.FromProto(given) // A router has checked it.
			key = append(key, string(rowjson.AppendPlain(nil, v)))
		}
		rows = append(rows, "("+strings.Join(key, ", ")+")")
	}
	return strings.Join(rows, ", ")
}
