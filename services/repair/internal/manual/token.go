package manual

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"fmt"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
)

var errForeignToken = fault.New(fault.InvalidPageToken, "the resume token is not from a repair of this keyspace and table; pass it back unchanged, or begin again without one")

// signer makes and checks the tokens of one request. A token says what to attest, so it has to be genuine.
type signer struct {
	key     []byte
	request *hengev1.RepairRequest
}

func (s signer) sign(progress []byte) []byte {
	mac := hmac.New(sha256.New, s.key)
	fmt.Fprintf(mac, "repair %q %q ", s.request.Keyspace, s.request.Table)
	mac.Write(progress)
	return mac.Sum(nil)
}

func (s signer) seal(progress *clusterv1.RepairProgress) string {
	encoded, _ := progress.MarshalVT() // Generated marshalling fails only in foreign types.
	return base64.RawURLEncoding.EncodeToString(append(s.sign(encoded), encoded...))
}

// open returns the progress in the request's token, or none if it has no token.
func (s signer) open() (*clusterv1.RepairProgress, error) {
	progress := &clusterv1.RepairProgress{Counts: &hengev1.RepairResponse{}}
	if s.request.ResumeToken == "" {
		return progress, nil
	}
	token, err := base64.RawURLEncoding.DecodeString(s.request.ResumeToken)
	if err != nil || len(token) < sha256.Size || !hmac.Equal(token[:sha256.Size], s.sign(token[sha256.Size:])) || progress.UnmarshalVT(token[sha256.Size:]) != nil {
		return nil, errForeignToken
	}
	return progress, nil
}
