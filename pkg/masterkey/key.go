// Package masterkey is the file of master keys, which wrap the data keys of storage nodes.
package masterkey

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"time"
)

const (
	secretBytes = 32
	idBytes     = 8
)

// Key is an AES-256 key. It prints as its id.
type Key struct {
	// ID is a hash of the key. It is no secret, and shows when the key has been mistyped.
	ID      string
	Created time.Time

	secret []byte
}

func newKey() Key {
	secret := make([]byte, secretBytes)
	rand.Read(secret)
	return Key{ID: idOf(secret), Created: time.Now().UTC().Truncate(time.Second), secret: secret}
}

func idOf(secret []byte) string {
	sum := sha256.Sum256(append([]byte("henge master key id"), secret...))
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
