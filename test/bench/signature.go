package main

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"strings"
	"time"
)

// signer signs requests by Signature V4, all as of one moment, which a server accepts for 15 minutes.
type signer struct {
	keyID, moment, scope string
	key                  []byte
}

func newSigner(keyID, secret string) signer {
	moment := time.Now().UTC().Format("20060102T150405Z")
	s := signer{keyID: keyID, moment: moment, scope: moment[:8] + "/us-east-1/dynamodb/aws4_request", key: []byte("AWS4" + secret)}
	for part := range strings.SplitSeq(s.scope, "/") {
		s.key = s.mac([]byte(part))
	}
	return s
}

func (s signer) mac(text []byte) []byte {
	mac := hmac.New(sha256.New, s.key)
	mac.Write(text)
	return mac.Sum(nil)
}

// appendHeaders adds those that are signed, and the signature.
func (s signer) appendHeaders(request []byte, host, operation string, body []byte) []byte {
	const contentType, signed = "application/x-amz-json-1.0", "content-type;host;x-amz-date;x-amz-target"
	canonical := fmt.Appendf(nil, "POST\n/\n\ncontent-type:%s\nhost:%s\nx-amz-date:%s\nx-amz-target:DynamoDB_20120810.%s\n\n%s\n%x",
		contentType, host, s.moment, operation, signed, sha256.Sum256(body))
	signature := s.mac(fmt.Appendf(nil, "AWS4-HMAC-SHA256\n%s\n%s\n%x", s.moment, s.scope, sha256.Sum256(canonical)))
	return fmt.Appendf(request, "Content-Type: %s\r\nHost: %s\r\nX-Amz-Date: %s\r\nX-Amz-Target: DynamoDB_20120810.%s\r\n"+
		"Authorization: AWS4-HMAC-SHA256 Credential=%s/%s, SignedHeaders=%s, Signature=%x\r\n", contentType, host, s.moment, operation, s.keyID, s.scope, signed, signature)
}
