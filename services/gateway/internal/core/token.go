package core

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
)

const signatureBytes = 16

// seal returns a position as a token that is good only in this cluster, and for one purpose. So what is
// in a token can be trusted.
func (t *table) seal(purpose, position []byte) string {
	return base64.RawURLEncoding.EncodeToString(append(t.sign(purpose, position), position...))
}

// unseal returns nothing for a token that seal did not make.
func (t *table) unseal(purpose []byte, token string) []byte {
	signed, err := base64.RawURLEncoding.Strict().DecodeString(token)
	if err != nil || len(signed) <= signatureBytes || !hmac.Equal(signed[:signatureBytes], t.sign(purpose, signed[signatureBytes:])) {
		return nil
	}
	return signed[signatureBytes:]
}

func (t *table) sign(purpose, position []byte) []byte {
	digest := sha256.Sum256(purpose)
	mac := hmac.New(sha256.New, t.pageKey)
	mac.Write(digest[:])
	mac.Write(position)
	return mac.Sum(nil)[:signatureBytes]
}
