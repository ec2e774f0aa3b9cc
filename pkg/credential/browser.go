package credential

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"net/netip"
	"strings"
)

// BrowserMetadata is the gRPC metadata in which a console names the address of the browser that it calls for.
const BrowserMetadata = "henge-browser"

// VouchFor returns the value of BrowserMetadata, signed with the key that a console shares with its gateway.
func VouchFor(browser netip.Addr, key string) string {
	address := browser.Unmap().WithZone("").String()
	mac := hmac.New(sha256.New, []byte(key))
	mac.Write([]byte(address))
	return fmt.Sprintf("%s %x", address, mac.Sum(nil))
}

// BrowserIn undoes VouchFor. It reports false for a claim that was made without the key, and if there is no key.
func BrowserIn(claim, key string) (netip.Addr, bool) {
	address, _, _ := strings.Cut(claim, " ")
	browser, err := netip.ParseAddr(address)
	return browser, err == nil && key != "" && hmac.Equal([]byte(claim), []byte(VouchFor(browser, key)))
}
