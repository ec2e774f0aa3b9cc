package main

import (
	"context"
	"crypto/tls"
	"fmt"
	"os/exec"
	"path/filepath"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
	"github.com/hengedb/henge/pkg/secrets"
)

// secured runs `henge init` before a start.
func secured(start func(context.Context, settings, *cluster) error) func(context.Context, settings, *cluster) error {
	return func(ctx context.Context, s settings, c *cluster) error {
		c.secrets = secrets.Dir(filepath.Join(c.dir, "secrets"))
		if output, err := exec.CommandContext(ctx, s.henge, "init", "--secrets", string(c.secrets), "--hosts", s.host.String()).CombinedOutput(); err != nil {
			return fmt.Errorf("henge init: %w: %s", err, output)
		}
		authorities, err := secrets.ReadAuthorities(c.secrets.Path(secrets.CAFile))
		if err != nil {
			return err
		}
		c.tls = &tls.Config{RootCAs: authorities, ServerName: s.host.String(), MinVersion: tls.VersionTLS13}
		return start(ctx, s, c)
	}
}

// dial connects to the gateway. In a secured cluster, that is as a user whose grants must be looked up: no superuser.
func (c *cluster) dial(ctx context.Context, s settings) (*client.Client, error) {
	// A retry would hide an error as latency.
	address, once := []string{s.address(grpcPort)}, client.WithRetryBudget(0)
	if c.tls == nil {
		return client.Dial(address, once)
	}
	admin, err := c.secrets.Admin()
	if err != nil {
		return nil, err
	}
	asAdmin, err := client.Dial(address, client.WithTLS(c.tls), client.WithToken(admin.Token))
	if err != nil {
		return nil, err
	}
	defer asAdmin.Close()
	created, err := asAdmin.Access().CreateRole(ctx, &hengev1.CreateRoleRequest{Name: "bench", Login: true, Credentials: &hengev1.NewCredentials{Token: true, AccessKey: true}})
	if err != nil {
		return nil, err
	}
	_, err = asAdmin.Access().Grant(ctx, &hengev1.GrantRequest{Role: "bench", Grants: []*hengev1.Grant{
		{Permission: hengev1.Permission_PERMISSION_MONITOR}, {Permission: hengev1.Permission_PERMISSION_CREATE, Keyspace: keyspace},
		{Permission: hengev1.Permission_PERMISSION_SELECT, Keyspace: keyspace}, {Permission: hengev1.Permission_PERMISSION_MODIFY, Keyspace: keyspace},
	}})
	if err != nil {
		return nil, err
	}
	c.accessKey = created.Issued[1]
	return client.Dial(address, once, client.WithTLS(c.tls), client.WithToken(created.Issued[0].Secret))
}

// lostTo returns the percentage of throughput that each round loses.
func lostTo(secured, inTheClear *trial) (lost series) {
	for _, ratio := range secured.series(perSecond).over(inTheClear.series(perSecond)) {
		lost = append(lost, 100*(1-ratio))
	}
	return lost
}
