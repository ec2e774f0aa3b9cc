package backup

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/hmac"
	"crypto/sha256"
	"sync"

	"github.com/klauspost/compress/zstd"

	"github.com/hengedb/henge/pkg/credential"
)

const saltBytes, keyBytes = 32, 32

// Key returns the key of the backup that has a salt, or nothing without secrets. It follows from the cluster's key,
// since a master key may be retired while backups are still kept.
func Key(seal credential.SealKey, salt []byte) ([]byte, error) {
	if seal == nil {
		return nil, nil
	}
	return hkdf.Key(sha256.New, seal, salt, "henge backup", 2*keyBytes)
}

// codec turns messages into files. The zero codec does not encrypt.
type codec struct {
	box        cipher.AEAD
	signingKey []byte
}

func newCodec(key []byte) (codec, error) {
	block, err := aes.NewCipher(key[:len(key)/2])
	if err != nil {
		return codec{}, err
	}
	box, err := cipher.NewGCMWithRandomNonce(block)
	return codec{box, key[len(key)/2:]}, err
}

func (c codec) sign(manifest []byte) []byte {
	if c.box == nil {
		return nil
	}
	mac := hmac.New(sha256.New, c.signingKey)
	mac.Write(manifest)
	return mac.Sum(nil)
}

// Only invalid options make these fail.
var (
	compressor = sync.OnceValue(func() *zstd.Encoder {
		encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1), zstd.WithZeroFrames(true))
		return encoder
	})
	decompressor = sync.OnceValue(func() *zstd.Decoder {
		decoder, _ := zstd.NewReader(nil, zstd.WithDecoderMaxMemory(maxFileBytes))
		return decoder
	})
)

func (c codec) encode(message interface{ MarshalVT() ([]byte, error) }) ([]byte, error) {
	plain, err := message.MarshalVT()
	file := compressor().EncodeAll(plain, nil)
	if c.box != nil {
		file = c.box.Seal(nil, nil, file, nil)
	}
	return file, err
}

func (c codec) decode(file []byte, message interface{ UnmarshalVTUnsafe([]byte) error }) (err error) {
	if c.box != nil {
		if file, err = c.box.Open(nil, nil, file, nil); err != nil {
			return err
		}
	}
	plain, err := decompressor().DecodeAll(file, nil)
	if err != nil {
		return err
	}
	return message.UnmarshalVTUnsafe(plain)
}
