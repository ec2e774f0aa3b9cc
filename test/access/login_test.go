package access_test

import (
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
	"github.com/hengedb/henge/pkg/credential"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/services/gateway"
	"github.com/hengedb/henge/test/cluster"
)

func TestALoginWorksAtEveryGatewayUntilItExpiresOrThePasswordGoes(t *testing.T) {
	var ahead atomic.Int64
	s := start(t, cluster.Options{Gateways: 2, Ranges: 1, Gateway: func(c *gateway.Config) {
		c.Env.Now = func() time.Time { return time.Now().Add(time.Duration(ahead.Load())) }
	}})
	s.do("CreateRole", "{'name':'ada','login':true,'credentials':{'password':'correct horse'}}")
	var login *hengev1.LoginResponse
	var err error
	s.eventually(func() bool { // On a slow machine the first hash may outlast its call.
		login, err = client.Login(t.Context(), s.Addresses()[0], "ada", "correct horse")
		return !fault.Transient(err)
	})
	require.NoError(t, err)
	ada, other := cluster.User{Token: login.Token}, s.through(1)
	s.eventually(func() bool {
		response, _ := other.call(ada, "WhoAmI", "{}")
		return strings.Contains(response, "'name':'ada'")
	})

	parts := strings.Split(login.Token, ".")
	for _, forged := range []string{parts[0], parts[0] + ".9" + parts[1] + "." + parts[2], login.Token + "A"} {
		s.refused(codes.Unauthenticated, "token is wrong", cluster.User{Token: forged}, "WhoAmI", "{}")
	}
	s.refused(codes.InvalidArgument, "at most 1024 bytes", cluster.User{}, "Login", "{'user':'"+strings.Repeat("a", 2000)+"'}")

	ahead.Store(int64(limits.LoginTime + time.Second))
	s.refused(codes.Unauthenticated, "login has expired", ada, "WhoAmI", "{}")
	ahead.Store(0)
	_, err = s.call(ada, "WhoAmI", "{}")
	require.NoError(t, err)
	s.do("AlterRole", "{'name':'ada','addCredentials':{'password':'battery staple'}}")
	s.refused(codes.Unauthenticated, "revoked", ada, "WhoAmI", "{}")
}

func TestOnlyTheConsolesKeyNamesABrowsersAddress(t *testing.T) {
	browser := netip.MustParseAddr("192.0.2.7")
	named, vouched := credential.BrowserIn(credential.VouchFor(browser, "key"), "key")
	require.True(t, vouched)
	require.Equal(t, browser, named)
	for claim, key := range map[string]string{
		"192.0.2.7":                           "key",
		credential.VouchFor(browser, "guess"): "key",
		credential.VouchFor(browser, ""):      "",
		strings.Replace(credential.VouchFor(browser, "key"), ".7", ".8", 1): "key",
	} {
		_, vouched := credential.BrowserIn(claim, key)
		require.False(t, vouched, claim)
	}
}
