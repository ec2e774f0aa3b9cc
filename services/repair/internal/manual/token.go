package manual

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
	"encoding/base64"
	"fmt"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
)

var errForeignToken = fault.New(fault.InvalidPageToken, "the resume token is not from a repair of this keyspace and table; pass it back unchanged, or begin again without one")

// sealer makes and opens the tokens of one request. A token says what to attest, so it has to be genuine. It has
// rows' keys, which whoever may repair need not be allowed to read, so it is encrypted.
type sealer struct {
	key     []byte
	request *hengev1.RepairRequest
}

// box has a key for this request's tokens alone. It cannot fail with one of this size.
func (s sealer) box() cipher.AEAD {
	key, _ := hkdf.Key(sha256.New, s.key, nil, fmt.Sprintf("repair %q %q", s.request.Keyspace, s.request.Table), 32)
	block, _ := aes.NewCipher(key)
	box, _ := cipher.NewGCMWithRandomNonce(block)
	return box
}

func (s sealer) seal(progress *clusterv1.RepairProgress) string {
	encoded, _ := progress.MarshalVT() // Generated marshalling fails only in foreign types.
	return base64.RawURLEncoding.EncodeToString(s.box().Seal(nil, nil, encoded, nil))
}

// open returns the progress in the request's token, or none if it has no token.
func (s sealer) open() (*clusterv1.RepairProgress, error) {
	progress := &clusterv1.RepairProgress{Counts: &hengev1.RepairResponse{}}
	if s.request.ResumeToken == "" {
		return progress, nil
	}
	token, err := base64.RawURLEncoding.DecodeString(s.request.ResumeToken)
	if err == nil {
		token, err = s.box().Open(nil, nil, token, nil)
	}
	if err != nil || progress.UnmarshalVT(token) != nil {
		return nil, errForeignToken
	}
	return progress, nil
}
