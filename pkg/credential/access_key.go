package credential

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"errors"

	"github.com/hengedb/henge/pkg/api/clusterv1"
)

// SealKey is the AES-256 key that keeps access keys' secrets from whoever reads etcd. A cluster that was not
// set up by `henge init` has none.
type SealKey []byte

var errSealed = errors.New("the access key was sealed with a key that this gateway does not have")

func (k SealKey) newAccessKey() (*clusterv1.Verifier, string, error) {
	secret := (rand.Text() + rand.Text())[:40]
	v := &clusterv1.Verifier{Id: newID("HK"), Kind: AccessKey, Secret: []byte(secret)}
	if k == nil {
		return v, secret, nil
	}
	box, err := k.box()
	if err != nil {
		return nil, "", err
	}
	v.Secret, v.Sealed = box.Seal(nil, nil, v.Secret, []byte(v.Id)), true
	return v, secret, nil
}

// Secret returns an access key's.
func (k SealKey) Secret(v *clusterv1.Verifier) (string, error) {
	if !v.Sealed {
		return string(v.Secret), nil
	}
	box, err := k.box()
	if err != nil {
		return "", errSealed
	}
	secret, err := box.Open(nil, nil, v.Secret, []byte(v.Id))
	if err != nil {
		return "", errSealed
	}
	return string(secret), nil
}

func (k SealKey) box() (cipher.AEAD, error) {
	block, err := aes.NewCipher(k)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}
