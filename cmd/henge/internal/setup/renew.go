package setup

import (
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/hengedb/henge/pkg/secrets"
)

func renewCommand() *cobra.Command {
	var hosts []string
	command := onDirectory("renew", "Issue the services' and the door's certificates again, with new keys", func(out io.Writer, dir secrets.Dir) error {
		outsideDoor, err := dir.Renew(hosts, time.Now())
		if err != nil {
			return err
		}
		fmt.Fprintln(out, "Renewed. Copy the certificates and their keys to any other machines; servers take them up without a restart.")
		if outsideDoor {
			fmt.Fprintln(out, "The door certificate is from an outside authority, and is unchanged.")
		}
		return errors.Join(describe(out, dir, secrets.ServiceFile), describe(out, dir, secrets.DoorFile))
	})
	command.Flags().StringSliceVar(&hosts, "hosts", nil, "`names` and addresses to add to the door certificate")
	return command
}

func newAuthorityCommand() *cobra.Command {
	return onDirectory("new-ca", "Add a new certificate authority, which signs from now on", func(out io.Writer, dir secrets.Dir) error {
		err := dir.NewAuthority(time.Now())
		if err == nil {
			fmt.Fprintf(out, "Added an authority. Copy %s to every server and client, and then run `henge secrets renew`.\n", dir.Path(secrets.CAFile))
		}
		return err
	})
}

func dropAuthoritiesCommand() *cobra.Command {
	return onDirectory("drop-old-ca", "Stop trusting the authorities before the newest", func(out io.Writer, dir secrets.Dir) error {
		dropped, err := dir.DropOldAuthorities()
		if err == nil {
			fmt.Fprintf(out, "Authorities dropped: %d. Copy %s to every server and client.\n", dropped, dir.Path(secrets.CAFile))
		}
		return err
	})
}

func newAdminCommand() *cobra.Command {
	var name string
	command := onDirectory("new-admin", "Make an administrator, when the credentials of all are lost", func(out io.Writer, dir secrets.Dir) error {
		name, err := dir.NewAdmin(name, time.Now())
		if err == nil {
			fmt.Fprintf(out, "%s has new credentials for the user %s. They replace that user's others once a gateway restarts with %s.\n",
				dir.Path(secrets.AdminFile), name, dir.Path(secrets.FounderFile))
		}
		return err
	})
	command.Flags().StringVar(&name, "admin", "", "the administrator's `name` (default that of the one before)")
	return command
}
