package secrets

import (
	"crypto/x509"
	"time"

	"github.com/hengedb/henge/pkg/environment"
)

// expiryNotice is cut to a quarter of a short-lived certificate's life, by when that should have been replaced.
const expiryNotice = 30 * day

// Certificates returns those in use, by the names of their files.
func (k *Keyring) Certificates() map[string]*x509.Certificate {
	m := k.member.Load()
	certificates := map[string]*x509.Certificate{CAFile: m.authority, ServiceFile: m.pair.Leaf}
	if k.door != nil {
		certificates[DoorFile] = k.door.Load().Leaf
	}
	return certificates
}

// Measure adds the gauge of when they expire to a service's metrics.
func (k *Keyring) Measure(env environment.Env) {
	env.Gauges("henge.certificate.expiry_time_seconds", "When a certificate that is in use expires, in seconds since 1970.", "file", func() map[string]float64 {
		expiries := map[string]float64{}
		for name, certificate := range k.Certificates() {
			expiries[name] = float64(certificate.NotAfter.Unix())
		}
		return expiries
	})
}

// warnOfExpiry does so once a day for each file.
func (k *Keyring) warnOfExpiry(now time.Time, warned map[string]time.Time) {
	for name, c := range k.Certificates() {
		left := c.NotAfter.Sub(now)
		if left > min(expiryNotice, c.NotAfter.Sub(c.NotBefore)/4) || now.Sub(warned[name]) < day {
			continue
		}
		message := "a certificate expires soon; see `henge secrets --help`"
		if left < 0 {
			message = "a certificate has expired, so new connections fail; see `henge secrets --help`"
		}
		k.log.Warn(message, "file", k.Dir.Path(name), "expiry", c.NotAfter)
		warned[name] = now
	}
}
