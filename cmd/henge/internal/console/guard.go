package console

import (
	"cmp"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/hengedb/henge/cmd/henge/internal/console/api"
	"github.com/hengedb/henge/pkg/fault"
)

var policyHeaders = map[string]string{
	// With Trusted Types and no policy, the browser refuses to parse any string as markup or script.
	"Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
		"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'",
	"Cache-Control":                "no-store",
	"Cross-Origin-Resource-Policy": "same-origin",
	"Referrer-Policy":              "same-origin",
	"X-Content-Type-Options":       "nosniff",
}

func withPolicy(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, header := range policyHeaders {
			w.Header().Set(name, header)
		}
		next.ServeHTTP(w, r)
	})
}

// refuseOtherHosts defeats DNS rebinding, on whatever address the console listens. Under TLS the certificate does.
func (c *console) refuseOtherHosts(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		host := (&url.URL{Host: r.Host}).Hostname()
		is := func(name string) bool { return strings.EqualFold(host, name) }
		if _, notAnAddress := netip.ParseAddr(host); r.TLS == nil && notAnAddress != nil && !is("localhost") && !slices.ContainsFunc(c.Hosts, is) {
			http.Error(w, "without TLS the console answers only to localhost, an IP address, and the names in --host and --console-hosts", http.StatusMisdirectedRequest)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// refuseOtherOrigins guards reads too, since a cluster without users has no cookie to withhold.
func refuseOtherOrigins(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !fromOwnPage(r) {
			api.Refuse(w, fault.New(fault.PermissionDenied, "only the console's own pages may call this; other programs use the gRPC API"))
			return
		}
		next.ServeHTTP(w, r)
	})
}

// fromOwnPage wants proof, which a page can hide but not forge. Browsers send Sec-Fetch-Site only under TLS or to
// loopback, and no Origin with a download.
func fromOwnPage(r *http.Request) bool {
	if site := r.Header.Get("Sec-Fetch-Site"); site != "" {
		return site == "same-origin"
	}
	page, err := url.Parse(cmp.Or(r.Header.Get("Origin"), r.Referer()))
	return err == nil && page.Host != "" && strings.EqualFold(page.Host, r.Host) && (page.Scheme == "https") == (r.TLS != nil)
}
