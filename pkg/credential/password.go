package credential

import (
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"strings"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/limits"
)

// rounds is what OWASP advises for PBKDF2 with SHA-256. A verifier keeps its own, so it can rise.
const rounds = 600_000

// NoPassword takes as long to check as any, and matches nothing.
var NoPassword = &clusterv1.Verifier{Kind: Password, Salt: make([]byte, 16), Rounds: rounds}

func ofPassword(password string) (_ *clusterv1.Verifier, _ string, err error) {
	// CQL's login ends a password at a zero byte.
	if len(password) < limits.LeastPassword || len(password) > limits.Password || strings.ContainsRune(password, 0) {
		return nil, "", fault.New(fault.InvalidRequest, "a password has %d to %d bytes, none of them zero", limits.LeastPassword, limits.Password)
	}
	v := &clusterv1.Verifier{Id: newID("HP"), Kind: Password, Salt: []byte(rand.Text()), Rounds: rounds}
	v.Digest, err = stretch(v, password)
	return v, "", err
}

// IsPassword reports, slowly, whether the verifier is that password's.
func IsPassword(v *clusterv1.Verifier, password string) bool {
	digest, err := stretch(v, password)
	// HMAC pads a short key with zeros, so those would not count.
	return err == nil && subtle.ConstantTimeCompare(v.Digest, digest) == 1 && !strings.ContainsRune(password, 0)
}

func stretch(v *clusterv1.Verifier, password string) ([]byte, error) {
	return pbkdf2.Key(sha256.New, password, v.Salt, int(v.Rounds), sha256.Size)
}
