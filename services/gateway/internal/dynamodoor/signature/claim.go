// Package signature verifies AWS's Signature Version 4, as SDKs put it in a request's Authorization header.
package signature

import (
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/refusal"
)

const (
	algorithm, service, terminator = "AWS4-HMAC-SHA256", "dynamodb", "aws4_request"
	timeForm, dayForm              = "20060102T150405Z", "20060102"
	// window is how far a signature's time may be from the gateway's, either way.
	window         = 15 * time.Minute
	maxRegionBytes = 64
)

// Claim is what a request says of its signature. None of it is verified yet.
type Claim struct {
	KeyID string

	// scope is the day, region, service and terminator, with slashes between.
	scope string
	// headers has the names of the signed ones, with semicolons between.
	headers   string
	signed    time.Time
	signature []byte
}

// These refusals go to the audit log too, so they quote nothing of a request.
func incomplete(message string) *refusal.Error {
	return refusal.Unauthenticated(refusal.IncompleteSignature, message)
}

func invalid(message string) *refusal.Error {
	return refusal.Unauthenticated(refusal.InvalidSignature, message)
}

// Parse needs only the request's headers.
func Parse(r *http.Request) (c Claim, _ *refusal.Error) {
	given := r.Header["Authorization"]
	if len(given) == 0 {
		return c, refusal.Unauthenticated(refusal.MissingToken, "Request is missing Authentication Token")
	}
	parameters, ok := strings.CutPrefix(given[0], algorithm+" ")
	if !ok || len(given) > 1 {
		return c, incomplete("A request has one Authorization header, of the algorithm " + algorithm)
	}
	var credential, signature string
	for parameter := range strings.SplitSeq(parameters, ",") {
		switch name, content, _ := strings.Cut(strings.TrimSpace(parameter), "="); name {
		case "Credential":
			credential = content
		case "SignedHeaders":
			c.headers = content
		case "Signature":
			signature = content
		}
	}
	if credential == "" || c.headers == "" || signature == "" {
		return c, incomplete("The Authorization header needs the parameters Credential, SignedHeaders and Signature")
	}
	var err error
	if c.signature, err = hex.DecodeString(signature); err != nil || len(c.signature) != sha256.Size {
		return c, invalid("A Signature is 64 hexadecimal digits")
	}
	if c.signed, err = timeOf(r.Header); err != nil {
		return c, incomplete("The request needs an X-Amz-Date or a Date header, such as 20300101T120000Z")
	}
	c.KeyID, c.scope, _ = strings.Cut(credential, "/")
	if refused := c.checkScope(); refused != nil {
		return c, refused
	}
	return c, c.checkCoverage(r.Header)
}

func timeOf(header http.Header) (time.Time, error) {
	if given := header["X-Amz-Date"]; len(given) > 0 {
		return time.Parse(timeForm, given[0])
	}
	for _, form := range []string{timeForm, time.RFC1123Z} {
		if signed, err := time.Parse(form, header.Get("Date")); err == nil {
			return signed.UTC(), nil
		}
	}
	return http.ParseTime(header.Get("Date"))
}

func (c *Claim) checkScope() *refusal.Error {
	switch parts := strings.SplitN(c.scope, "/", 5); {
	case len(parts) != 4 || len(parts[1]) > maxRegionBytes:
		return incomplete("A Credential is an access key's id, a day, a region, a service and " + terminator + ", with slashes between")
	case parts[0] != c.signed.Format(dayForm):
		return invalid("The day in the Credential is not that of the request's time")
	case parts[2] != service || parts[3] != terminator:
		return invalid("The Credential must end in " + service + "/" + terminator)
	default:
		return nil
	}
}

// checkCoverage sees that the signature is of all that says what the request does.
func (c *Claim) checkCoverage(header http.Header) *refusal.Error {
	names := strings.Split(c.headers, ";")
	for i := 1; i < len(names); i++ {
		// A header that is named many times would be hashed as often.
		if names[i-1] >= names[i] || names[i] != strings.ToLower(names[i]) {
			return incomplete("SignedHeaders has each name once, in lower case and in order")
		}
	}
	if !slices.Contains(names, "host") || !slices.Contains(names, "x-amz-target") {
		return incomplete("SignedHeaders must include host and x-amz-target")
	}
	if hash := header["X-Amz-Content-Sha256"]; len(hash) > 0 && len(hash[0]) != 2*sha256.Size {
		return invalid("The body must be signed, so X-Amz-Content-Sha256 can only be its hash")
	}
	return nil
}

// CheckTime refuses a signature from outside the window, in the words on which SDKs correct their clocks.
func (c *Claim) CheckTime(now time.Time) error {
	stamp := func(t time.Time) string { return t.UTC().Format(timeForm) }
	switch earliest, latest := now.Add(-window), now.Add(window); {
	case c.signed.Before(earliest):
		return invalid("Signature expired: " + stamp(c.signed) + " is now earlier than " + stamp(earliest) + " (" + stamp(now) + " - 15 min.)")
	case c.signed.After(latest):
		return invalid("Signature not yet current: " + stamp(c.signed) + " is still later than " + stamp(latest) + " (" + stamp(now) + " + 15 min.)")
	default:
		return nil
	}
}
