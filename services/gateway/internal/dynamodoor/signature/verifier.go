package signature

import (
	"crypto/hmac"
	"crypto/sha256"
	"hash/maphash"
	"net/http"
	"strings"
	"sync/atomic"
)

// Verifier keeps the signing keys of the signatures that it has found right, since each takes four hashes to derive.
// Its memory is fixed. The zero Verifier is ready, and safe for concurrent use.
type Verifier struct {
	keys [4096]atomic.Pointer[signingKey]
}

// source is what a signing key is derived from. So none can be found without a secret that is still in force.
type source struct{ secret, scope string }

type signingKey struct {
	source
	key []byte
}

var seed = maphash.MakeSeed()

// Verify reports whether the request, with that body, was signed with the secret.
func (v *Verifier) Verify(c *Claim, r *http.Request, body []byte, secret string) bool {
	from := source{secret, c.scope}
	place := &v.keys[maphash.Comparable(seed, from)%uint64(len(v.keys))]
	signing := place.Load()
	known := signing != nil && signing.source == from
	if !known {
		signing = derive(from)
	}
	right := hmac.Equal(sign(signing.key, c.textToSign(r, body)), c.signature)
	if right && !known {
		place.Store(signing)
	}
	return right
}

// Forget drops every key.
func (v *Verifier) Forget() {
	for i := range v.keys {
		v.keys[i].Store(nil)
	}
}

func derive(from source) *signingKey {
	key := []byte("AWS4" + from.secret)
	for part := range strings.SplitSeq(from.scope, "/") {
		key = sign(key, []byte(part))
	}
	// The scope shares the memory of a header.
	return &signingKey{source{from.secret, strings.Clone(from.scope)}, key}
}

func sign(key, text []byte) []byte {
	mac := hmac.New(sha256.New, key)
	mac.Write(text)
	return mac.Sum(nil)
}
