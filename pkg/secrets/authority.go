package secrets

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"net"
	"time"
)

// ClusterName is the one name in the services' certificate. They know each other by it, wherever they are.
// It has no dot, so that no wildcard matches it.
const ClusterName = "henge-cluster"

const (
	day           = 24 * time.Hour
	authorityLife = 3650 * day
	// Apple's systems refuse a server's certificate that lasts over 825 days.
	certificateLife = 730 * day
	// backdating is for machines whose clocks are behind.
	backdating = day
)

// signed is a certificate with its key.
type signed struct {
	certificate *x509.Certificate
	key         *ecdsa.PrivateKey
}

func newAuthority(now time.Time) (signed, error) {
	return sign(nil, &x509.Certificate{
		Subject:   pkix.Name{CommonName: "Henge CA " + rand.Text()[:8]},
		NotBefore: now.Add(-backdating), NotAfter: now.Add(authorityLife),
		IsCA: true, MaxPathLenZero: true, KeyUsage: x509.KeyUsageCertSign | x509.KeyUsageCRLSign,
	})
}

// issueService returns the only kind of certificate that an authority signs for a client.
func (ca signed) issueService(now time.Time) ([]file, error) {
	return ca.issue(ServiceFile, ServiceKeyFile, now, &x509.Certificate{
		Subject: pkix.Name{CommonName: ClusterName}, DNSNames: []string{ClusterName},
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth},
	})
}

func (ca signed) issueDoor(hosts []string, now time.Time) ([]file, error) {
	template := &x509.Certificate{Subject: pkix.Name{CommonName: "Henge gateway"}, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth}}
	for _, host := range hosts {
		if address := net.ParseIP(host); address != nil {
			template.IPAddresses = append(template.IPAddresses, address)
		} else {
			template.DNSNames = append(template.DNSNames, host)
		}
	}
	return ca.issue(DoorFile, DoorKeyFile, now, template)
}

func (ca signed) issue(certificateFile, keyFile string, now time.Time, template *x509.Certificate) ([]file, error) {
	template.KeyUsage = x509.KeyUsageDigitalSignature
	template.NotBefore, template.NotAfter = now.Add(-backdating), now.Add(min(certificateLife, ca.certificate.NotAfter.Sub(now)))
	issued, err := sign(&ca, template)
	if err != nil {
		return nil, err
	}
	return filesOf(issued, certificateFile, keyFile)
}

// sign completes a template with a new key. Without an authority, it signs itself.
func sign(ca *signed, template *x509.Certificate) (signed, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return signed{}, err
	}
	public, err := key.PublicKey.Bytes()
	if err != nil {
		return signed{}, err
	}
	// Strict verifiers, as in Python from 3.13, want key identifiers. This is the first method of RFC 7093.
	digest := sha256.Sum256(public)
	template.SubjectKeyId, template.BasicConstraintsValid = digest[:20], true
	if ca == nil {
		ca = &signed{template, key}
	}
	der, err := x509.CreateCertificate(rand.Reader, template, ca.certificate, key.Public(), ca.key)
	if err != nil {
		return signed{}, err
	}
	certificate, err := x509.ParseCertificate(der)
	return signed{certificate, key}, err
}

// filesOf puts any other certificates after the first.
func filesOf(s signed, certificateFile, keyFile string, others ...*x509.Certificate) ([]file, error) {
	key, err := x509.MarshalPKCS8PrivateKey(s.key)
	return []file{
		{certificateFile, append(encodeCertificates(s.certificate), encodeCertificates(others...)...)},
		{keyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})},
	}, err
}

// authority returns the one that signs, and all that are trusted.
func (d Dir) authority() (signed, []*x509.Certificate, error) {
	if err := d.require(CAFile, CAKeyFile); err != nil {
		return signed{}, nil, err
	}
	trusted, err := ReadCertificates(d.Path(CAFile))
	if err != nil {
		return signed{}, nil, err
	}
	text, err := readText(d.Path(CAKeyFile))
	if err != nil {
		return signed{}, nil, err
	}
	if block, _ := pem.Decode(text); block != nil {
		parsed, _ := x509.ParsePKCS8PrivateKey(block.Bytes)
		for _, certificate := range trusted {
			if key, ok := parsed.(*ecdsa.PrivateKey); ok && key.PublicKey.Equal(certificate.PublicKey) {
				return signed{certificate, key}, trusted, nil
			}
		}
	}
	return signed{}, nil, fmt.Errorf("%s is not the key of any authority in %s", d.Path(CAKeyFile), d.Path(CAFile))
}
