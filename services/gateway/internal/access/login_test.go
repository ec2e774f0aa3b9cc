package access

import (
	"bytes"
	"cmp"
	"crypto/ed25519"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"crypto/x509"
	"fmt"
	"log/slog"
	"net/netip"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/credential"
	"github.com/hengedb/henge/pkg/environment"
	"github.com/hengedb/henge/pkg/fault"
)

// quickPassword takes one round.
func quickPassword(t *testing.T, id, password string) *clusterv1.Verifier {
	digest, err := pbkdf2.Key(sha256.New, password, []byte(id), 1, sha256.Size)
	require.NoError(t, err)
	return &clusterv1.Verifier{Id: id, Kind: credential.Password, Salt: []byte(id), Rounds: 1, Digest: digest}
}

func withAda(config Config, credentials ...*clusterv1.Verifier) *Directory {
	d := New(environment.Silent(), config)
	offerAda(d, credentials...)
	return d
}

func offerAda(d *Directory, credentials ...*clusterv1.Verifier) {
	known, _ := d.Current()
	d.Offer(&clusterv1.Access{Revision: known.GetRevision() + 1, Principals: []*clusterv1.Principal{{Id: 1, Name: "ada", Login: true, Credentials: credentials}}})
}

func from(address string) Origin { return Origin{"cql", netip.MustParseAddr(address)} }

func TestFailedPasswordsAreLimitedByAddressAndLockNobodyElseOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := withAda(Config{}, quickPassword(t, "p", "right"))
		try := func(address, password string) error {
			_, err := d.ByPassword(t.Context(), from(address), "ada", password)
			return err
		}
		require.NoError(t, try("2001:db8::1", "right"))
		for i := range 10 {
			require.ErrorContains(t, try(fmt.Sprintf("2001:db8::%d", i), fmt.Sprint(i)), "is wrong")
		}
		require.ErrorContains(t, try("2001:db8::ff", "right"), "too many", "even the right one, or guesses would go on")
		// A few addresses share a place, so one of several is asked for.
		require.True(t, try("192.0.2.1", "right") == nil || try("192.0.2.2", "right") == nil || try("192.0.2.3", "right") == nil)

		time.Sleep(5 * time.Second)
		require.ErrorContains(t, try("2001:db8::1", "wrong"), "is wrong")
		require.ErrorContains(t, try("2001:db8::1", "wrong"), "too many")
		time.Sleep(10 * time.Second)
		require.NoError(t, try("2001:db8::1", "right"))
	})
}

func TestManyLoginsAtOnceAreNotTakenForFailures(t *testing.T) {
	d := withAda(Config{}, quickPassword(t, "p", "right"))
	var logins sync.WaitGroup
	for range 200 {
		logins.Go(func() {
			_, err := d.ByPassword(t.Context(), from("192.0.2.1"), "ada", "right")
			assert.NoError(t, err)
		})
	}
	logins.Wait()
}

func TestANewPasswordEndsTheOldAndItsSessions(t *testing.T) {
	d := withAda(Config{}, quickPassword(t, "p", "old"))
	session, err := d.ByPassword(t.Context(), from("192.0.2.1"), "ada", "old")
	require.NoError(t, err)
	offerAda(d, quickPassword(t, "q", "new"))
	_, err = d.Caller(With(t.Context(), session))
	require.True(t, fault.Is(err, fault.Unauthenticated))
	for _, wrong := range []string{"old", "new\x00", ""} {
		_, err = d.ByPassword(t.Context(), from("192.0.2.1"), "ada", wrong)
		require.ErrorContains(t, err, "is wrong")
	}
}

func TestOneKindOfCredentialDoesNotPassForAnother(t *testing.T) {
	_, key, _ := ed25519.GenerateKey(nil)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour)}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	require.NoError(t, err)
	seal := credential.SealKey(bytes.Repeat([]byte{1}, 32))
	verifiers, issued, err := credential.Issue(&hengev1.NewCredentials{Token: true, AccessKey: true, Certificate: der}, seal, time.Now())
	require.NoError(t, err)
	d, origin := withAda(Config{Seal: seal}, verifiers...), from("192.0.2.1")

	for _, c := range issued {
		require.NotContains(t, fmt.Sprint(verifiers), cmp.Or(c.Secret, "none"))
		_, err := d.ByToken(origin, cmp.Or(c.Secret, c.Id))
		require.Equal(t, c.Kind == credential.Token, err == nil)
		_, err = d.BySignature(origin, c.Id, func(secret string) bool { return secret == c.Secret || secret == "" })
		require.Equal(t, c.Kind == credential.AccessKey, err == nil)
	}
	_, err = withAda(Config{}, verifiers...).BySignature(origin, issued[1].Id, func(string) bool { return true })
	require.ErrorContains(t, err, "sealed")

	certificate, err := x509.ParseCertificate(der)
	require.NoError(t, err)
	session, err := d.ByCertificate(origin, certificate)
	require.NoError(t, err)
	d.env.Now = func() time.Time { return time.Now().Add(2 * time.Hour) }
	_, err = d.ByCertificate(origin, certificate)
	require.ErrorContains(t, err, "expired")
	_, err = d.Caller(With(t.Context(), session))
	require.ErrorContains(t, err, "expired")
}

func TestARequestWithoutASessionIsRefusedEvenWhileThereAreNoUsers(t *testing.T) {
	_, err := New(environment.Silent(), Config{}).Caller(t.Context())
	require.True(t, fault.Is(err, fault.Unauthenticated))
	_, err = New(environment.Silent(), Config{Required: true}).Anonymous(from("192.0.2.1"), "no")
	require.True(t, fault.Is(err, fault.Unauthenticated))
}

func TestTheAuditLogCountsRepeatsAndStaysBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log strings.Builder
		d := withAda(Config{Audit: slog.New(slog.NewTextHandler(&log, nil))}, quickPassword(t, "p", "right"))
		session, err := d.ByPassword(t.Context(), from("192.0.2.1"), "ada", "right")
		require.NoError(t, err)
		caller, err := d.Caller(With(t.Context(), session))
		require.NoError(t, err)
		for range 5 {
			require.LessOrEqual(t, strings.Count(log.String(), "\n"), 2)
			require.Error(t, caller.Need(Drop, Scope{"main", "t"}))
		}
		time.Sleep(repeatTime)
		synctest.Wait()
		require.Contains(t, log.String(), `event=refusal user=ada door=cql address=192.0.2.1 detail="DROP on table main.t" repeats=4`)

		for i := range 2 * maxRepeating {
			_ = caller.Need(Drop, Scope{"main", fmt.Sprint(i)})
		}
		for range 20 {
			require.NoError(t, caller.PaceOwnChange())
		}
		require.ErrorContains(t, caller.PaceOwnChange(), "too often")
		d.Close()
		require.Less(t, strings.Count(log.String(), "\n"), maxRepeating+10)
		require.Contains(t, log.String(), fmt.Sprint("repeats=", maxRepeating-1))
	})
}
