package ledger

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"fmt"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
)

const signatureBytes = 16

// sign ties a position to the cluster and the request, so that it can be trusted.
func (l *Ledger) sign(request *hengev1.UsageRequest, position []byte) []byte {
	mac := hmac.New(sha256.New, l.cache.Current().Cluster.PageKey)
	mac.Write(fmt.Appendf(nil, "usage %q %q %q %d %d %d ", request.Keyspace, request.Table, request.Principal, request.Since, request.Until, request.Period))
	mac.Write(position)
	return mac.Sum(nil)[:signatureBytes]
}

func (l *Ledger) token(request *hengev1.UsageRequest, position *clusterv1.UsagePosition) string {
	encoded, _ := position.MarshalVT() // It has no field that can fail.
	return base64.RawURLEncoding.EncodeToString(append(l.sign(request, encoded), encoded...))
}

// position returns where a request's page begins.
func (l *Ledger) position(request *hengev1.UsageRequest) (*clusterv1.UsagePosition, error) {
	position, now := &clusterv1.UsagePosition{}, l.env.Now().Unix()
	if request.PageToken == "" {
		position.Began = now
		return position, nil
	}
	signed, err := base64.RawURLEncoding.Strict().DecodeString(request.PageToken)
	if err != nil || len(signed) <= signatureBytes || !hmac.Equal(signed[:signatureBytes], l.sign(request, signed[signatureBytes:])) || position.UnmarshalVT(signed[signatureBytes:]) != nil {
		return nil, fault.New(fault.InvalidPageToken, "the page token is not from this read; pass next_page_token unchanged, with the same names, bounds and period")
	}
	if now-position.Began > tokenLife {
		return nil, fault.New(fault.InvalidPageToken, "this read of usage began over an hour ago, and its rows may have expired; start it again")
	}
	return position, nil
}
