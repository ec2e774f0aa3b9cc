// Package setup holds the commands that make and renew a secrets directory. They talk to no cluster.
package setup

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/hengedb/henge/pkg/secrets"
)

// Commands returns `init` and `secrets`.
func Commands() []*cobra.Command {
	group := &cobra.Command{
		Use: "secrets", Short: "Renew certificates, replace the authority, or make a new administrator", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	group.AddCommand(renewCommand(), newAuthorityCommand(), dropAuthoritiesCommand(), newAdminCommand())
	return []*cobra.Command{initCommand(), group}
}

func secretsFlag(command *cobra.Command) *string {
	return command.Flags().String("secrets", "", "the secrets `directory` (default HENGE_SECRETS, or "+secrets.DefaultDir+")")
}

func initCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "init",
		Short: "Make a cluster's certificates, keys and first administrator",
		Long: "Make a directory with a certificate authority, certificates, keys and the first administrator. Servers that\n" +
			"are started with it speak TLS, demand credentials, encrypt their data, and may listen on any address.",
		Example: "  henge init\n  henge init --hosts db.example.com,10.0.0.5 --secrets /etc/henge",
		Args:    cobra.NoArgs,
	}
	named := secretsFlag(command)
	hosts := command.Flags().StringSlice("hosts", nil, "the `names` and addresses by which clients know the gateways, beside localhost and this machine's name")
	admin := command.Flags().String("admin", secrets.DefaultAdmin, "the administrator's `name`")
	command.RunE = func(command *cobra.Command, _ []string) error {
		dir, out := secrets.Named(*named), command.OutOrStdout()
		if err := dir.Init(*hosts, *admin, time.Now()); err != nil {
			return err
		}
		fmt.Fprintf(out, "Made %s. Back it up: the data cannot be read without it.\n", dir)
		fmt.Fprintf(out, "  %s has the credentials of the user %s\n  %s is the authority for clients to trust\n", dir.Path(secrets.AdminFile), *admin, dir.Path(secrets.CAFile))
		if err := describe(out, dir, secrets.DoorFile); err != nil {
			return err
		}
		next := "henge up"
		if *named != "" {
			next += " --secrets " + *named
		}
		fmt.Fprintf(out, "Start a cluster with `%s`.\n", next)
		return nil
	}
	return command
}

func describe(out io.Writer, dir secrets.Dir, file string) error {
	chain, err := secrets.ReadCertificates(dir.Path(file))
	if err == nil {
		fmt.Fprintf(out, "  %s is good until %s for %s\n", dir.Path(file), chain[0].NotAfter.Format(time.DateOnly), strings.Join(secrets.Hosts(chain[0]), ", "))
	}
	return err
}

// onDirectory returns a command that changes a directory which exists.
func onDirectory(use, short string, run func(out io.Writer, dir secrets.Dir) error) *cobra.Command {
	command := &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs}
	named := secretsFlag(command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		switch dir, err := secrets.Find(*named); {
		case err != nil:
			return err
		case dir == "":
			return errors.New("there is no secrets directory here; name it with --secrets, or make one with `henge init`")
		default:
			return run(command.OutOrStdout(), dir)
		}
	}
	return command
}
