package console

import (
	"net/http"
	"net/netip"
	"strings"

	"github.com/hengedb/henge/cmd/henge/internal/console/api"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
	"github.com/hengedb/henge/pkg/credential"
	"github.com/hengedb/henge/pkg/fault"
)

const loginBytes = 4 << 10

// cookieFor holds a token where scripts cannot read it. Under TLS its prefix keeps other hosts from setting it.
func cookieFor(r *http.Request, token string) *http.Cookie {
	cookie := &http.Cookie{Name: "henge-login", Value: token, Path: "/api", HttpOnly: true, SameSite: http.SameSiteStrictMode}
	if r.TLS != nil {
		cookie.Name, cookie.Path, cookie.Secure = "__Host-henge-login", "/", true
	}
	if token == "" {
		cookie.MaxAge = -1
	}
	return cookie
}

// options name the browser by its connection alone, since it can write any header.
func (c *console) options(r *http.Request) ([]client.Option, error) {
	browser, err := netip.ParseAddrPort(r.RemoteAddr)
	if err != nil {
		return nil, err
	}
	vouch := client.WithMetadata(credential.BrowserMetadata, credential.VouchFor(browser.Addr(), c.Key))
	if c.TLS == nil {
		return []client.Option{vouch, client.WithInsecure()}, nil
	}
	secure, err := c.TLS()
	return []client.Option{vouch, client.WithTLS(secure)}, err
}

// connect returns a client that the gateway has accepted. It lasts for one request, so no user's connection
// can serve another, and an idle console costs nothing.
func (c *console) connect(r *http.Request, token string) (*client.Client, *hengev1.Role, error) {
	options, err := c.options(r)
	if err != nil {
		return nil, nil, err
	}
	db, err := client.Dial([]string{c.Gateway}, append(options, client.WithToken(token))...)
	if err != nil {
		return nil, nil, fault.New(fault.Unauthenticated, "%v", err)
	}
	who, err := db.Access().WhoAmI(r.Context(), &hengev1.WhoAmIRequest{})
	if err != nil {
		db.Close()
		return nil, nil, err
	}
	return db, who.GetRole(), nil
}

// asUser reads nothing of a request before its user is known.
func (c *console) asUser(handle api.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		token := ""
		if cookie, err := r.Cookie(cookieFor(r, "").Name); err == nil {
			token = cookie.Value
		}
		err := c.calls.Hold(func() error {
			db, user, err := c.connect(r, token)
			if err != nil {
				return err
			}
			defer db.Close()
			handle(&api.Call{W: w, R: r, DB: db, User: user})
			return nil
		})
		if err != nil {
			api.Refuse(w, err)
		}
	})
}

type loginForm struct{ User, Password, Token string }

func (c *console) login(w http.ResponseWriter, r *http.Request) {
	var form loginForm
	err := api.Read(w, r, loginBytes, &form)
	if err == nil {
		err = c.logins.Hold(func() error { return c.check(r, &form) })
	}
	if err != nil {
		api.Refuse(w, err)
		return
	}
	http.SetCookie(w, cookieFor(r, form.Token))
	api.Write(w, http.StatusOK, struct{}{})
}

// check leaves the form with a token that works.
func (c *console) check(r *http.Request, form *loginForm) error {
	if form.Token = strings.TrimSpace(form.Token); form.Token != "" {
		db, _, err := c.connect(r, form.Token)
		if err != nil {
			return err
		}
		return db.Close()
	}
	options, err := c.options(r)
	if err != nil {
		return err
	}
	login, err := client.Login(r.Context(), c.Gateway, strings.TrimSpace(form.User), form.Password, options...)
	form.Token = login.GetToken()
	return err
}

func logout(w http.ResponseWriter, r *http.Request) {
	http.SetCookie(w, cookieFor(r, ""))
	api.Write(w, http.StatusOK, struct{}{})
}
