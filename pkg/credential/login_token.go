package credential

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/hengedb/henge/pkg/api/clusterv1"
)

// LoginToken stands for a password until it expires. It is the password's id, that time and a signature, so nothing
// is stored for it, and it ends with the password. Under a SealKey, reading etcd is not enough to make one.
func (k SealKey) LoginToken(password *clusterv1.Verifier, expires time.Time) string {
	claim := fmt.Sprintf("%s.%d.", password.Id, expires.Unix())
	mac := hmac.New(sha256.New, append(append([]byte("henge login "), k...), password.Digest...))
	mac.Write([]byte(claim))
	return claim + base64.RawURLEncoding.EncodeToString(mac.Sum(nil))
}

// LoginExpiry reports false for a token that LoginToken did not make of this password.
func (k SealKey) LoginExpiry(password *clusterv1.Verifier, token string) (time.Time, bool) {
	digits, _, _ := strings.Cut(strings.TrimPrefix(token, password.Id+"."), ".")
	seconds, err := strconv.ParseInt(digits, 10, 64)
	expires := time.Unix(seconds, 0)
	return expires, err == nil && hmac.Equal([]byte(token), []byte(k.LoginToken(password, expires)))
}
