package serve

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/spf13/cobra"

	"github.com/hengedb/henge/pkg/secrets"
)

const probeTimeout = 5 * time.Second

func probeCommand() *cobra.Command {
	var named string
	command := &cobra.Command{
		Use:     "probe HOST:PORT",
		Short:   "Succeed if the server with this HTTP port is ready, for an image that has no curl",
		Example: "  henge probe 127.0.0.1:7401",
		Args:    cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			dir, err := secrets.Find(named)
			if err != nil {
				return err
			}
			return probe(command.Context(), args[0], dir)
		},
	}
	command.Flags().StringVar(&named, "secrets", "", "use TLS, and trust this `directory` from \"henge init\", or none (default HENGE_SECRETS, or "+secrets.DefaultDir+" if it exists)")
	return command
}

func probe(ctx context.Context, address string, dir secrets.Dir) (err error) {
	if _, _, err := net.SplitHostPort(address); err != nil {
		return fmt.Errorf("give a host and a port, such as 127.0.0.1:7401, not %q", address)
	}
	target, direct := url.URL{Scheme: "http", Host: address, Path: "/readyz"}, &http.Transport{}
	if dir != "" {
		target.Scheme = "https"
		if direct.TLSClientConfig, err = dir.ClientTLS(); err != nil {
			return err
		}
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, target.String(), nil)
	if err != nil {
		return err
	}
	response, err := (&http.Client{Transport: direct, Timeout: probeTimeout}).Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s is not ready: it answers %s", address, response.Status)
	}
	return nil
}
