package cluster

import (
	"crypto/tls"
	"fmt"
	"path/filepath"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/secrets"
)

func (c *Cluster) initSecrets() {
	var hosts []string
	for i := range max(c.options.Gateways, 8) {
		hosts = append(hosts, fmt.Sprint("127.0.0.", i+1))
	}
	c.Secrets = secrets.Dir(filepath.Join(c.t.TempDir(), "secrets"))
	require.NoError(c.t, c.Secrets.Init(hosts, secrets.DefaultAdmin, time.Now()))
	admin, err := c.Secrets.Admin()
	require.NoError(c.t, err)
	c.Admin = User{Name: admin.Name, Token: admin.Token, KeyID: admin.KeyID, SecretKey: admin.SecretKey}
	c.keyring, err = c.Secrets.Open(secrets.Needs{Gateway: true, Storage: true}, c.env("secrets").Log)
	require.NoError(c.t, err)
}

// TLS returns what a caller of the doors needs under Options.Secure.
func (c *Cluster) TLS() *tls.Config {
	trusted, err := secrets.ReadAuthorities(c.Secrets.Path(secrets.CAFile))
	require.NoError(c.t, err)
	return &tls.Config{RootCAs: trusted}
}
