package secrets

import (
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"

	"github.com/hengedb/henge/pkg/credential"
)

const keyBytes = 32

// ClusterKey is never used itself: each purpose derives a key of its own.
type ClusterKey struct{ secret []byte }

func newClusterKey() ClusterKey {
	k := ClusterKey{make([]byte, keyBytes)}
	_, _ = rand.Read(k.secret) // It never fails.
	return k
}

func (k ClusterKey) encode() []byte { return []byte(hex.EncodeToString(k.secret) + "\n") }

// ClusterKey reads that one file.
func (d Dir) ClusterKey() (ClusterKey, error) {
	text, err := readText(d.Path(ClusterKeyFile))
	if err != nil {
		return ClusterKey{}, err
	}
	secret, err := hex.DecodeString(string(text))
	if err != nil || len(secret) != keyBytes {
		return ClusterKey{}, fmt.Errorf("%s is damaged: it should hold %d hexadecimal digits", d.Path(ClusterKeyFile), 2*keyBytes)
	}
	return ClusterKey{secret}, nil
}

// Gossip is the AES-256 key of the storage nodes' gossip.
func (k ClusterKey) Gossip() []byte { return k.derive("gossip") }

// Seal keeps the secrets of access keys.
func (k ClusterKey) Seal() credential.SealKey { return k.derive("seal") }

// ID tells one run of `henge init` from another, through any renewal. It is not secret.
func (k ClusterKey) ID() string { return hex.EncodeToString(k.derive("id")[:8]) }

func (k ClusterKey) derive(purpose string) []byte {
	key, err := hkdf.Key(sha256.New, k.secret, nil, "henge "+purpose, keyBytes)
	if err != nil {
		panic(err) // Only a length that is not keyBytes could be refused.
	}
	return key
}
