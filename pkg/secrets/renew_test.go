package secrets

import (
	"crypto/tls"
	"log/slog"
	"net"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/credentials"
)

// meet reports whether both ends of a connection complete their handshakes.
func meet(t *testing.T, caller, callee credentials.TransportCredentials) bool {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	out, err := net.Dial("tcp", listener.Addr().String())
	require.NoError(t, err)
	defer out.Close()
	in, err := listener.Accept()
	require.NoError(t, err)
	defer in.Close()
	accepted := make(chan error)
	go func() {
		_, _, err := callee.ServerHandshake(in)
		accepted <- err
	}()
	_, _, err = caller.ClientHandshake(t.Context(), listener.Addr().String(), out)
	return <-accepted == nil && err == nil
}

func renew(t *testing.T, d Dir, hosts ...string) (outsideDoor bool) {
	outsideDoor, err := d.Renew(hosts, time.Now())
	require.NoError(t, err)
	return outsideDoor
}

func TestOnlyTheServicesCertificatePassesForAService(t *testing.T) {
	k, log := open(t, ours.copy(t))
	other, _ := open(t, theirs.copy(t))
	require.True(t, meet(t, k.Mutual(), k.Mutual()))
	for name, pair := range map[string]*tls.Certificate{"none": {}, "the door's": k.door.Load(), "another cluster's": other.member.Load().pair} {
		// The stranger takes whatever it is shown, so each refusal is the service's.
		stranger := credentials.NewTLS(&tls.Config{
			InsecureSkipVerify:   true,
			GetCertificate:       func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return pair, nil },
			GetClientCertificate: func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return pair, nil },
		})
		require.False(t, meet(t, stranger, k.Mutual()), name)
		if len(pair.Certificate) > 0 {
			require.False(t, meet(t, k.Mutual(), stranger), name)
		}
	}
	require.Contains(t, log.String(), "refused a caller")
	require.Contains(t, log.String(), "TLS to a service failed")
}

func TestRenewalIsTakenUpOnlyOnceItIsWhole(t *testing.T) {
	server, elsewhere := ours.copy(t), ours.copy(t)
	k, log := open(t, server)
	before := k.Certificates()
	require.NoError(t, os.Chmod(elsewhere.Path(DoorKeyFile), 0o640))
	require.False(t, renew(t, elsewhere, "new.test"))
	info, err := os.Stat(elsewhere.Path(DoorKeyFile))
	require.NoError(t, err)
	require.Equal(t, os.FileMode(0o640), info.Mode())
	renewed := contents(t, elsewhere)
	require.Len(t, renewed, len(ours.files))

	for _, pair := range [][2]string{{ServiceFile, ServiceKeyFile}, {DoorFile, DoorKeyFile}} {
		certificate, key := pair[0], pair[1]
		for _, text := range [][]byte{renewed[certificate][:100], renewed[certificate]} {
			log.Reset()
			put(t, server, certificate, text)
			k.Reload()
			k.Reload()
			require.Equal(t, before[certificate], k.Certificates()[certificate])
			require.Equal(t, 1, strings.Count(log.String(), "level=WARN"))
		}
		put(t, server, key, renewed[key])
		k.Reload()
		require.Equal(t, renewed[certificate], encodeCertificates(k.Certificates()[certificate]))
	}
	require.Subset(t, Hosts(k.Certificates()[DoorFile]), []string{"db.test", "new.test"})

	theirs.copy(t)
	put(t, server, CAFile, theirs.files[CAFile])
	k.Reload()
	require.Equal(t, before[CAFile], k.Certificates()[CAFile], "a service must not lock itself out")
}

func TestTheAuthorityIsReplacedWithNoMomentOfDistrust(t *testing.T) {
	first, second := ours.copy(t), ours.copy(t)
	ahead, _ := open(t, first)
	behind, _ := open(t, second)
	stale, _ := open(t, ours.copy(t))
	a, b := ahead.Mutual(), behind.Mutual()
	spread := func() {
		t.Helper()
		ahead.Reload()
		require.True(t, meet(t, a, b) && meet(t, b, a))
		for name, text := range contents(t, first) {
			put(t, second, name, text)
		}
		behind.Reload()
		require.True(t, meet(t, a, b) && meet(t, b, a))
	}
	require.NoError(t, os.Remove(first.Path(CAKeyFile)))
	require.NoError(t, first.NewAuthority(time.Now()))
	spread()
	_, err := first.DropOldAuthorities()
	require.ErrorContains(t, err, "renew")
	renew(t, first)
	spread()
	dropped, err := first.DropOldAuthorities()
	require.NoError(t, err)
	require.Equal(t, 1, dropped)
	spread()

	leaked := stale.MutualTLS()
	leaked.RootCAs, leaked.VerifyConnection = ahead.MutualTLS().RootCAs, nil
	require.False(t, meet(t, credentials.NewTLS(leaked), b))
	require.Equal(t, stale.Key.ID(), behind.Key.ID())
}

func TestADoorCertificateFromOutside(t *testing.T) {
	d, public := ours.copy(t), theirs.copy(t)
	put(t, d, DoorFile, slices.Concat(theirs.files[DoorFile], theirs.files[CAFile]))
	put(t, d, DoorKeyFile, theirs.files[DoorKeyFile])
	require.True(t, renew(t, d))
	_, err := d.Renew([]string{"new.test"}, time.Now())
	require.ErrorContains(t, err, "outside authority")

	k, _ := open(t, d)
	door := credentials.NewTLS(k.DoorTLS())
	trusted, err := ReadAuthorities(public.Path(CAFile))
	require.NoError(t, err)
	require.True(t, meet(t, credentials.NewTLS(&tls.Config{RootCAs: trusted}), door))
	own, err := d.ClientTLS()
	require.NoError(t, err)
	require.True(t, meet(t, newRenewing(func() *tls.Config { return own }, k.log), door), "the directory's own client still connects")
}

func TestAnOutsideEtcdIsKnownByItsAuthorityAndAddress(t *testing.T) {
	d := ours.copy(t)
	k, _ := open(t, theirs.copy(t))
	caller, err := Outside(d.Path(CAFile), "", "", slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	require.False(t, meet(t, caller, credentials.NewTLS(k.DoorTLS())))
	put(t, d, CAFile, theirs.files[CAFile])
	require.True(t, meet(t, caller, credentials.NewTLS(k.DoorTLS())))
	require.False(t, meet(t, caller, credentials.NewTLS(&tls.Config{Certificates: k.MutualTLS().Certificates})), "it is not for this address")
}

func TestExpiryIsWarnedOfDailyAndThenRefused(t *testing.T) {
	d := ours.copy(t)
	k, log := open(t, d)
	expiry, warned := k.Certificates()[ServiceFile].NotAfter, map[string]time.Time{}
	warnings := func(left time.Duration) int {
		log.Reset()
		k.warnOfExpiry(expiry.Add(-left), warned)
		return strings.Count(log.String(), ServiceFile)
	}
	require.Equal(t, []int{0, 1, 0, 1, 1}, []int{warnings(31 * day), warnings(29 * day), warnings(29*day - time.Hour), warnings(27 * day), warnings(-day)})
	require.Contains(t, log.String(), "has expired")

	_, err := d.Renew(nil, time.Now().Add(-certificateLife-day))
	require.NoError(t, err)
	require.ErrorContains(t, openError(d, Needs{}), "henge secrets renew")
	_, err = d.Renew(nil, time.Now().Add(authorityLife+day))
	require.ErrorContains(t, err, "new-ca")
}
