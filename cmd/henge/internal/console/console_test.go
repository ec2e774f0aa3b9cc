package console_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/cmd/henge/internal/console"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
	"github.com/hengedb/henge/pkg/credential"
	"github.com/hengedb/henge/services/gateway"
	"github.com/hengedb/henge/test/cluster"
)

const key = "the console's key"

type site struct {
	*cluster.Cluster
	t       *testing.T
	db      *client.Client
	console http.Handler
}

func start(t *testing.T) *site {
	t.Parallel()
	c := cluster.Start(t, cluster.Options{Ranges: 2, Gateway: func(config *gateway.Config) { config.Security.ConsoleKey = key }})
	return &site{c, t, c.Client(), console.New(console.Config{Gateway: c.Addresses()[0], Key: key})}
}

type fields = map[string]any

func request(name string, body fields) *http.Request {
	encoded, _ := json.Marshal(body)
	r := httptest.NewRequest(http.MethodPost, "http://localhost:7401/api/"+name, strings.NewReader(string(encoded)))
	r.Header.Set("Sec-Fetch-Site", "same-origin")
	return r
}

func serve(handler http.Handler, r *http.Request) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	handler.ServeHTTP(w, r)
	return w
}

// outcomeOf returns the result in an answer's last line, and its error's message.
func outcomeOf(t *testing.T, w *httptest.ResponseRecorder) (fields, string) {
	lines := strings.Split(strings.TrimSpace(w.Body.String()), "\n")
	var outcome struct {
		Result any
		Error  struct{ Message string }
	}
	require.NoError(t, json.Unmarshal([]byte(lines[len(lines)-1]), &outcome))
	result, _ := outcome.Result.(fields)
	return result, outcome.Error.Message
}

func (s *site) try(name string, body fields) (fields, string) {
	return outcomeOf(s.t, serve(s.console, request(name, body)))
}

func (s *site) call(name string, body fields) fields {
	s.t.Helper()
	result, failure := s.try(name, body)
	require.Empty(s.t, failure)
	return result
}

func TestOnlyItsOwnPagesAndHostsAreServed(t *testing.T) {
	handler := console.New(console.Config{Hosts: []string{"db.test"}})
	for _, c := range []struct {
		host, header, value string
		status              int
	}{
		{"localhost:7401", "Sec-Fetch-Site", "same-origin", http.StatusOK},
		{"db.test:7401", "Origin", "http://db.test:7401", http.StatusOK},
		{"10.1.2.3:7401", "Referer", "http://10.1.2.3:7401/", http.StatusOK},
		{"localhost:7401", "Sec-Fetch-Site", "same-site", http.StatusForbidden},
		{"localhost:7401", "Sec-Fetch-Site", "none", http.StatusForbidden},
		{"10.1.2.3:7401", "Origin", "http://10.1.2.3:8080", http.StatusForbidden},
		{"10.1.2.3:7401", "Origin", "null", http.StatusForbidden},
		{"10.1.2.3:7401", "Referer", "http://page.test/http://10.1.2.3:7401/", http.StatusForbidden},
		{"10.1.2.3:7401", "Accept", "*/*", http.StatusForbidden},
		{"rebound.test:7401", "Origin", "http://rebound.test:7401", http.StatusMisdirectedRequest},
	} {
		r := request("logout", nil)
		r.Host, r.Header = c.host, http.Header{c.header: {c.value}}
		require.Equal(t, c.status, serve(handler, r).Code, c)
	}

	page := serve(handler, httptest.NewRequest(http.MethodGet, "http://localhost/", nil))
	require.Contains(t, page.Body.String(), "<title>Henge")
	require.Contains(t, page.Header().Get("Content-Security-Policy"), "frame-ancestors 'none'")
	require.Equal(t, http.StatusNotFound, serve(handler, httptest.NewRequest(http.MethodGet, "http://localhost/scripts/", nil)).Code)
}

func TestWrongPasswordsLockOutOnlyTheirBrowser(t *testing.T) {
	s := start(t)
	_, err := s.db.Access().CreateRole(t.Context(), &hengev1.CreateRoleRequest{
		Name: "ada", Login: true, Superuser: true, Credentials: &hengev1.NewCredentials{Password: new("correct horse")},
	})
	require.NoError(t, err)
	require.Equal(t, http.StatusUnauthorized, serve(s.console, request("user", nil)).Code)
	guessing, giveUp := context.WithCancel(t.Context())
	defer giveUp()
	login := func(from, password string) *httptest.ResponseRecorder {
		r := request("login", fields{"user": "ada", "password": password}).WithContext(guessing)
		r.RemoteAddr = from + ":1234"
		r.Header.Set("X-Forwarded-For", "192.0.2.2")
		r.Header.Set(credential.BrowserMetadata, credential.VouchFor(netip.MustParseAddr("192.0.2.2"), ""))
		return serve(s.console, r)
	}
	require.Eventually(t, func() bool { return login("192.0.2.2", "correct horse").Code == http.StatusOK }, cluster.Patience, time.Millisecond)

	// A try counts from its start, so these meet the limit however slowly they are hashed.
	var refused atomic.Bool
	var tries sync.WaitGroup
	for i := range 30 {
		tries.Go(func() {
			if _, failure := outcomeOf(t, login("192.0.2.1", fmt.Sprint("guess ", i))); strings.Contains(failure, "too many logins") {
				refused.Store(true)
			}
		})
	}
	require.Eventually(t, refused.Load, cluster.Patience, time.Millisecond)
	welcome := login("192.0.2.2", "correct horse")
	giveUp()
	tries.Wait()
	require.Equal(t, http.StatusOK, welcome.Code)

	cookie, err := http.ParseSetCookie(welcome.Header().Get("Set-Cookie"))
	require.NoError(t, err)
	require.True(t, cookie.HttpOnly && cookie.SameSite == http.SameSiteStrictMode)
	r := request("user", nil)
	r.AddCookie(cookie)
	user, _ := outcomeOf(t, serve(s.console, r))
	require.Equal(t, "ada", user["name"])
}
