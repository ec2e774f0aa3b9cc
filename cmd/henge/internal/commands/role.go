package commands

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/hengedb/henge/cmd/henge/internal/connection"
	"github.com/hengedb/henge/pkg/api/hengev1"
)

// A user is a role that can log in, so the two have the same commands.

func userCommand(flags *connection.Flags) *cobra.Command {
	return group("user", "Create, show, list, alter and drop users, and their credentials",
		append(roleCommands(flags, "user"), issueCommand(flags), withdrawCommand(flags))...)
}

func roleCommand(flags *connection.Flags) *cobra.Command {
	return group("role", "Create, show, list, alter and drop roles, which gather grants for users", roleCommands(flags, "role")...)
}

func roleCommands(flags *connection.Flags, kind string) []*cobra.Command {
	return []*cobra.Command{
		createRoleCommand(flags, kind), alterRoleCommand(flags, kind),
		{Use: "show NAME", Short: "Show a " + kind + ", with all its grants", Args: takes(1, 1), RunE: connected(flags, func(c *call, args []string) error {
			return c.showRole(args[0])
		})},
		{Use: "list", Short: "List the " + kind + "s", Args: takes(0, 0), RunE: connected(flags, func(c *call, _ []string) error {
			listed, err := c.client.Access().ListRoles(c.ctx, &hengev1.ListRolesRequest{})
			if err != nil {
				return err
			}
			listed.Roles = slices.DeleteFunc(listed.Roles, func(role *hengev1.Role) bool { return kindOf(role) != kind })
			return c.report(listed, roleGrid(kind, listed.Roles...))
		})},
		{Use: "drop NAME", Short: "Delete a " + kind, Args: takes(1, 1), RunE: connected(flags, func(c *call, args []string) error {
			dropped, err := c.client.Access().DropRole(c.ctx, &hengev1.DropRoleRequest{Name: args[0]})
			if err != nil {
				return err
			}
			return c.report(dropped, sentence("dropped %s %s", kind, args[0]))
		})},
	}
}

func kindOf(role *hengev1.Role) string {
	if role.GetLogin() {
		return "user"
	}
	return "role"
}

func createRoleCommand(flags *connection.Flags, kind string) *cobra.Command {
	request := &hengev1.CreateRoleRequest{Login: kind == "user"}
	var asked credentialFlags
	cmd := &cobra.Command{
		Use: "create NAME", Short: "Create a " + kind, Args: takes(1, 1),
		RunE: connected(flags, func(c *call, args []string) (err error) {
			request.Name = args[0]
			create := func(credentials *hengev1.NewCredentials) ([]*hengev1.Credential, error) {
				request.Credentials = credentials
				created, err := c.client.Access().CreateRole(c.ctx, request)
				return created.GetIssued(), err
			}
			if request.Login {
				return asked.issue(c, request.Name, "created user "+request.Name, create)
			}
			if _, err := create(nil); err != nil {
				return err
			}
			return c.report(&hengev1.CreateRoleResponse{}, sentence("created role %s", request.Name))
		}),
	}
	cmd.Flags().BoolVar(&request.Superuser, "superuser", false, "it may do anything")
	cmd.Flags().StringSliceVar(&request.Roles, "role", nil, "the roles whose grants it has too, as `NAME,...`")
	if request.Login {
		cmd.Long = "Create a user, and print their credentials once. Unless some are named, they get a token, an access key and a password."
		asked.register(cmd)
	}
	return cmd
}

func alterRoleCommand(flags *connection.Flags, kind string) *cobra.Command {
	var request hengev1.AlterRoleRequest
	var login, superuser bool
	cmd := &cobra.Command{Use: "alter NAME", Short: "Change a " + kind + "'s roles or standing", Args: takes(1, 1)}
	cmd.RunE = connected(flags, func(c *call, args []string) error {
		if request.Name = args[0]; cmd.Flags().Changed("login") {
			request.Login = &login
		}
		if cmd.Flags().Changed("superuser") {
			request.Superuser = &superuser
		}
		altered, err := c.client.Access().AlterRole(c.ctx, &request)
		if err != nil {
			return err
		}
		return c.report(altered, sentence("altered %s %s", kind, args[0]))
	})
	cmd.Flags().BoolVar(&login, "login", false, "whether it can log in; --login=false locks a user out, and keeps their credentials")
	cmd.Flags().BoolVar(&superuser, "superuser", false, "whether it may do anything")
	cmd.Flags().StringSliceVar(&request.AddRoles, "add-role", nil, "roles to give it, as `NAME,...`")
	cmd.Flags().StringSliceVar(&request.DropRoles, "drop-role", nil, "roles to take from it, as `NAME,...`")
	return cmd
}

func whoAmICommand(flags *connection.Flags) *cobra.Command {
	return &cobra.Command{Use: "whoami", Short: "Show the user whom the credentials stand for", Args: takes(0, 0), RunE: connected(flags, func(c *call, _ []string) error {
		me, err := c.client.Access().WhoAmI(c.ctx, &hengev1.WhoAmIRequest{})
		switch {
		case err != nil:
			return err
		case len(me.Role.GetCredentials()) == 0:
			return c.report(&hengev1.ListRolesResponse{Roles: []*hengev1.Role{me.Role}}, sentence("%s: the cluster has no users, so anyone who reaches it may do anything", me.Role.GetName()))
		default:
			return c.showRole(me.Role.GetName())
		}
	})}
}

func (c *call) showRole(name string) error {
	listed, err := c.client.Access().ListRoles(c.ctx, &hengev1.ListRolesRequest{Name: name})
	if err != nil {
		return err
	}
	role := listed.Roles[0]
	credentials := [][]string{{"CREDENTIAL", "ID", "CREATED"}}
	for _, credential := range role.Credentials {
		credentials = append(credentials, []string{credentialName(credential), credential.Id, time.UnixMicro(credential.Created).UTC().Format(time.RFC3339)})
	}
	grids := [][][]string{roleGrid(kindOf(role), role), credentials, grantGrid(listed.Roles)}
	return c.report(listed, slices.DeleteFunc(grids, func(grid [][]string) bool { return len(grid) == 1 })...)
}

func roleGrid(kind string, roles ...*hengev1.Role) [][]string {
	grid := [][]string{{strings.ToUpper(kind), "SUPERUSER", "ROLES", "OWN GRANTS"}}
	for _, role := range roles {
		grid = append(grid, []string{role.Name, fmt.Sprint(role.Superuser), strings.Join(role.Roles, ", "), fmt.Sprint(len(role.Grants))})
	}
	return grid
}
