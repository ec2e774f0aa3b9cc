// Package console serves the web console. It is a client of a gateway's public API like any other, and has no
// credentials of its own: each call is made with those of the browser's user.
package console

import (
	"crypto/tls"
	"embed"
	"io/fs"
	"net/http"

	"github.com/hengedb/henge/cmd/henge/internal/console/api"
)

//go:embed web/index.html web/icon.svg web/styles web/scripts
var web embed.FS

// Config sets up a console.
type Config struct {
	// Gateway is the address of the gRPC API, on this machine.
	Gateway string
	// TLS returns what that needs. It is nil for a gateway in the clear.
	TLS func() (*tls.Config, error)
	// Key is the gateway's ConsoleKey.
	Key string
	// Hosts are the names, beside localhost, by which browsers may know a console without TLS.
	Hosts []string
}

// So many requests are served at once. Strangers' logins have room of their own.
const mostCalls, mostLogins = 128, 128

type console struct {
	Config
	calls, logins api.Room
}

// New returns the handler of the console's pages, and of the calls that they make. It does nothing until it is asked.
func New(config Config) http.Handler {
	c := &console{Config: config, calls: api.NewRoom(mostCalls, "requests"), logins: api.NewRoom(mostLogins, "logins")}
	calls := http.NewServeMux()
	calls.HandleFunc("POST /api/login", c.login)
	calls.HandleFunc("POST /api/logout", logout)
	for pattern, handle := range api.Routes() {
		calls.Handle(pattern, c.asUser(handle))
	}

	mux := http.NewServeMux()
	mux.Handle("/api/", refuseOtherOrigins(calls))
	mux.HandleFunc("/", serveFile)
	return withPolicy(c.refuseOtherHosts(mux))
}

func serveFile(w http.ResponseWriter, r *http.Request) {
	name := "web" + r.URL.Path
	if r.URL.Path == "/" {
		name += "index.html"
	}
	if info, err := fs.Stat(web, name); err != nil || info.IsDir() || r.Method != http.MethodGet && r.Method != http.MethodHead {
		http.NotFound(w, r)
		return
	}
	http.ServeFileFS(w, r, web, name)
}
