// Package masterkey is the file of master keys, which wrap the data keys of storage nodes.
package masterkey

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"time"
)

const (
	secretBytes = 32
	idBytes     = 8
)

// Label is all of a key but its secret.
type Label struct {
	// ID is a hash of the key and the rest of its label, so it shows when any of those has been mistyped.
	ID string `json:"id"`
	// Series is the same for all the keys that a file has ever had, and Number counts them from 1.
	Series string `json:"series"`
	Number int    `json:"number"`
}

// Key is an AES-256 key. It prints as its id.
type Key struct {
	Label
	Created time.Time

	secret []byte
}

func newKey(series string, number int) Key {
	k := Key{Label{Series: series, Number: number}, time.Now().UTC().Truncate(time.Second), make([]byte, secretBytes)}
	rand.Read(k.secret)
	k.ID = k.hash()
	return k
}

func (k Key) hash() string {
	sum := sha256.Sum256(fmt.Appendf(nil, "henge master key %q %d %x", k.Series, k.Number, k.secret))
	return hex.EncodeToString(sum[:idBytes])
}

func (k Key) String() string { return k.ID }

// Wrap encrypts data keys.
func (k Key) Wrap(plain []byte) ([]byte, error) {
	gcm, err := k.gcm()
	if err != nil {
		return nil, err
	}
	return gcm.Seal(nil, nil, plain, nil), nil
}

// Unwrap fails unless it is given exactly what Wrap returned.
func (k Key) Unwrap(wrapped []byte) ([]byte, error) {
	gcm, err := k.gcm()
	if err != nil {
		return nil, err
	}
	return gcm.Open(nil, nil, wrapped, nil)
}

func (k Key) gcm() (cipher.AEAD, error) {
	block, err := aes.NewCipher(k.secret)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}
