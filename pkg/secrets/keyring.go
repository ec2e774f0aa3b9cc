package secrets

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"time"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/lifecycle"
)

const (
	reloadInterval = time.Second
	// leastScrapeToken is too long to guess.
	leastScrapeToken = 16
)

// Needs says which services a process runs that need more than every server does.
type Needs struct {
	Gateway, Storage bool
}

func (n Needs) files() []string {
	files := []string{CAFile, ServiceFile, ServiceKeyFile, ClusterKeyFile, ScrapeTokenFile}
	if n.Gateway {
		files = append(files, DoorFile, DoorKeyFile, FounderFile)
	}
	if n.Storage {
		files = append(files, MasterKeyFile)
	}
	return files
}

// Keyring is a server's secrets. It is safe for concurrent use.
type Keyring struct {
	Dir Dir
	Key ClusterKey
	// Founder and door are nil except in a gateway's.
	Founder *clusterv1.Principal
	door    *watched[tls.Certificate]

	member *watched[membership]
	scrape *watched[string]
	log    *slog.Logger
}

// membership is what a service shows, and whom it trusts. They change together, so it always trusts itself.
type membership struct {
	pair    *tls.Certificate
	trusted *x509.CertPool
	// authority signed the pair.
	authority *x509.Certificate
}

// Open reads what a server needs, and refuses a directory that lacks any of it.
func (d Dir) Open(needs Needs, log *slog.Logger) (_ *Keyring, err error) {
	if err := d.require(needs.files()...); err != nil {
		return nil, err
	}
	k := &Keyring{Dir: d, log: log}
	if k.Key, err = d.ClusterKey(); err != nil {
		return nil, err
	}
	if k.member, err = watch(d.membership, d.Path(CAFile), d.Path(ServiceFile), d.Path(ServiceKeyFile)); err != nil {
		return nil, err
	}
	if k.scrape, err = watch(d.scrapeToken, d.Path(ScrapeTokenFile)); err != nil {
		return nil, err
	}
	if needs.Gateway {
		if k.Founder, err = d.founder(); err != nil {
			return nil, err
		}
		certificate, key := d.Path(DoorFile), d.Path(DoorKeyFile)
		if k.door, err = watch(func() (*tls.Certificate, error) { return ReadPair(certificate, key) }, certificate, key); err != nil {
			return nil, err
		}
	}
	if d.exposed() {
		log.Warn("every user of this machine can read the secrets; `chmod 700` their directory", "dir", d)
	}
	return k, nil
}

func (d Dir) exposed() bool {
	open := func(name string, bit os.FileMode) bool {
		info, err := os.Stat(d.Path(name))
		return err == nil && info.Mode()&bit != 0
	}
	private := []string{CAKeyFile, ServiceKeyFile, DoorKeyFile, ClusterKeyFile, MasterKeyFile, AdminFile}
	return open(".", 0o001) && slices.ContainsFunc(private, func(name string) bool { return open(name, 0o004) })
}

func (d Dir) membership() (_ *membership, err error) {
	m := &membership{}
	if m.trusted, err = ReadAuthorities(d.Path(CAFile)); err != nil {
		return nil, err
	}
	if m.pair, err = ReadPair(d.Path(ServiceFile), d.Path(ServiceKeyFile)); err != nil {
		return nil, err
	}
	m.authority, err = m.verify(m.pair.Leaf)
	if invalid, ok := errors.AsType[x509.CertificateInvalidError](err); ok && invalid.Reason == x509.Expired {
		return nil, fmt.Errorf("%s is valid only from %s to %s; check the clock, or run `henge secrets renew`",
			d.Path(ServiceFile), m.pair.Leaf.NotBefore.Format(time.DateOnly), m.pair.Leaf.NotAfter.Format(time.DateOnly))
	}
	if err != nil {
		return nil, fmt.Errorf("%s is not a certificate for services from an authority in %s: %w", d.Path(ServiceFile), d.Path(CAFile), err)
	}
	return m, nil
}

// verify returns the authority of a certificate for services. A door's has neither the name nor the usage.
func (m *membership) verify(certificate *x509.Certificate) (*x509.Certificate, error) {
	chains, err := certificate.Verify(x509.VerifyOptions{Roots: m.trusted, DNSName: ClusterName, KeyUsages: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth}})
	if err != nil {
		return nil, err
	}
	return chains[0][len(chains[0])-1], nil
}

func (d Dir) scrapeToken() (*string, error) {
	token, err := ReadToken(d.Path(ScrapeTokenFile))
	if err == nil && len(token) < leastScrapeToken {
		err = fmt.Errorf("the token in %s should have at least %d characters", d.Path(ScrapeTokenFile), leastScrapeToken)
	}
	return &token, err
}

// Reload takes up the certificates, authorities and scrape token that have changed. Open connections stay as they are.
func (k *Keyring) Reload() {
	k.member.reload(k.log)
	k.scrape.reload(k.log)
	if k.door != nil {
		k.door.reload(k.log)
	}
}

// Watch reloads, and warns of expiry, until ctx ends.
func (k *Keyring) Watch(ctx context.Context) {
	warned := map[string]time.Time{}
	for k.warnOfExpiry(time.Now(), warned); lifecycle.Sleep(ctx, reloadInterval); k.warnOfExpiry(time.Now(), warned) {
		k.Reload()
	}
}
