package dynamodoor

import (
	"crypto/tls"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/refusal"
)

// checkSite keeps web pages out, while any credentials do. A browser gives every POST an Origin, and the door
// serves no page of its own. A page whose name has been made to resolve to this machine still has that as its Host.
func (d *Door) checkSite(r *http.Request) error {
	if len(r.Header["Origin"]) > 0 {
		return refusal.New(refusal.AccessDenied, "The request has an Origin, so it comes from a web page, and those may not use this API")
	}
	if !d.knownAs(strings.TrimSuffix(strings.ToLower((&url.URL{Host: r.Host}).Hostname()), ".")) {
		return refusal.New(refusal.AccessDenied, "The request is for the host %.255q, which this gateway is not known as; use its address, or start it with that name in --dynamodb-hosts", r.Host)
	}
	return nil
}

func (d *Door) knownAs(host string) bool {
	if address, err := netip.ParseAddr(host); err == nil && (!d.onLoopback || address.IsLoopback() || address.IsUnspecified()) {
		return true
	}
	return host == "localhost" || strings.HasSuffix(host, ".localhost") ||
		slices.ContainsFunc(d.Hosts, func(name string) bool { return strings.EqualFold(name, host) }) || d.certifiedAs(host)
}

// certifiedAs asks each time, since the certificate may be replaced while the door serves.
func (d *Door) certifiedAs(host string) bool {
	if d.TLS == nil || d.TLS.GetCertificate == nil {
		return false
	}
	certificate, err := d.TLS.GetCertificate(&tls.ClientHelloInfo{})
	return err == nil && certificate != nil && certificate.Leaf != nil && certificate.Leaf.VerifyHostname(host) == nil
}
