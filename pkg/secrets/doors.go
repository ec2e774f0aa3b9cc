package secrets

import (
	"crypto/subtle"
	"crypto/tls"
	"net/http"
	"strings"
)

// DoorTLS is for the ports that are open to callers outside the cluster. They show the door certificate, or the
// services' to a caller who asks for ClusterName, and in a process that has no other.
func (k *Keyring) DoorTLS() *tls.Config {
	return &tls.Config{
		MinVersion: tls.VersionTLS12,
		GetCertificate: func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
			if k.door == nil || hello.ServerName == ClusterName {
				return k.member.Load().pair, nil
			}
			return k.door.Load(), nil
		},
	}
}

// ClientTLS is for a caller of the cluster's doors. It trusts only a holder of the services' key, at any address
// and whoever signed the door certificate. It needs no file but CAFile.
func (d Dir) ClientTLS() (*tls.Config, error) {
	if err := d.require(CAFile); err != nil {
		return nil, err
	}
	trusted, err := ReadAuthorities(d.Path(CAFile))
	return &tls.Config{MinVersion: tls.VersionTLS13, RootCAs: trusted, ServerName: ClusterName}, err
}

// MayScrape reports whether a request comes with the scrape token, or from a service.
func (k *Keyring) MayScrape(r *http.Request) bool {
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return subtle.ConstantTimeCompare([]byte(strings.TrimSpace(token)), []byte(*k.scrape.Load())) == 1
	}
	if r.TLS == nil || len(r.TLS.PeerCertificates) == 0 {
		return false
	}
	_, err := k.member.Load().verify(r.TLS.PeerCertificates[0])
	return err == nil
}
