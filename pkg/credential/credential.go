// Package credential makes what users log in with, and the verifiers that a cluster keeps of it.
package credential

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"crypto/x509"
	"encoding/hex"
	"regexp"
	"strings"
	"time"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/limits"
)

// The kinds, by shorter names.
const (
	Password    = hengev1.CredentialKind_CREDENTIAL_KIND_PASSWORD
	Token       = hengev1.CredentialKind_CREDENTIAL_KIND_TOKEN
	AccessKey   = hengev1.CredentialKind_CREDENTIAL_KIND_ACCESS_KEY
	Certificate = hengev1.CredentialKind_CREDENTIAL_KIND_CERTIFICATE
)

// Issue returns the verifiers of what is asked for, which may be nil, and the same credentials with their
// secrets. With a password, it is slow on purpose.
func Issue(asked *hengev1.NewCredentials, seal SealKey, now time.Time) (verifiers []*clusterv1.Verifier, issued []*hengev1.Credential, _ error) {
	for _, kind := range []struct {
		asked bool
		make  func() (*clusterv1.Verifier, string, error)
	}{
		{asked.GetToken(), newToken},
		{asked.GetAccessKey(), seal.newAccessKey},
		{len(asked.GetCertificate()) > 0, func() (*clusterv1.Verifier, string, error) { return ofCertificate(asked.Certificate, now) }},
		{asked != nil && asked.Password != nil, func() (*clusterv1.Verifier, string, error) { return ofPassword(*asked.Password) }},
	} {
		if !kind.asked {
			continue
		}
		verifier, secret, err := kind.make()
		if err != nil {
			return nil, nil, err
		}
		verifier.Created = now.UnixMicro()
		described := Describe(verifier)
		described.Secret = secret
		verifiers, issued = append(verifiers, verifier), append(issued, described)
	}
	return verifiers, issued, nil
}

// Describe returns what may be shown of a credential.
func Describe(v *clusterv1.Verifier) *hengev1.Credential {
	return &hengev1.Credential{Id: v.Id, Kind: v.Kind, Created: v.Created}
}

// newID returns one of 20 characters, as AWS's access keys have.
func newID(prefix string) string { return (prefix + rand.Text())[:20] }

// A token is its id, a dot and 128 random bits, which need no slow hash.
func newToken() (*clusterv1.Verifier, string, error) {
	id := newID("HT")
	token := id + "." + rand.Text()
	digest := sha256.Sum256([]byte(token))
	return &clusterv1.Verifier{Id: id, Kind: Token, Digest: digest[:]}, token, nil
}

// TokenID returns the id that a token claims.
func TokenID(token string) string {
	id, _, _ := strings.Cut(token, ".")
	return id
}

var leadingID = regexp.MustCompile(`^(H[TKP][A-Z2-7]{18}|[0-9a-f]{64})\b`)

// IDIn returns the id that a text begins with, if any, and so no secret that was given for one by mistake.
func IDIn(text string) string { return leadingID.FindString(text) }

// IsToken reports whether the verifier is that token's.
func IsToken(v *clusterv1.Verifier, token string) bool {
	digest := sha256.Sum256([]byte(token))
	return v.Kind == Token && subtle.ConstantTimeCompare(v.Digest, digest[:]) == 1
}

// CertificateID takes one in DER.
func CertificateID(certificate []byte) string {
	digest := sha256.Sum256(certificate)
	return hex.EncodeToString(digest[:])
}

func ofCertificate(der []byte, now time.Time) (*clusterv1.Verifier, string, error) {
	if len(der) > limits.CertificateBytes {
		return nil, "", fault.New(fault.LimitExceeded, "a certificate is at most %d bytes", limits.CertificateBytes)
	}
	certificate, err := x509.ParseCertificate(der)
	if err != nil {
		return nil, "", fault.New(fault.InvalidRequest, "the certificate is not X.509 in DER: %v", err)
	}
	if now.After(certificate.NotAfter) {
		return nil, "", fault.New(fault.InvalidRequest, "the certificate expired on %s", certificate.NotAfter.Format(time.DateOnly))
	}
	return &clusterv1.Verifier{Id: CertificateID(der), Kind: Certificate}, "", nil
}
