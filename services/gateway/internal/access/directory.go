// Package access knows who a caller is, and what they may do. A door logs a caller in, and puts the session
// in each request's context. The core asks for its Caller there, so a request without one is refused.
package access

import (
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/credential"
	"github.com/hengedb/henge/pkg/environment"
)

// Config sets up a Directory.
type Config struct {
	// Required refuses anonymous callers even while there are no users.
	Required bool
	Seal     credential.SealKey
	// ConsoleKey is what a console shows to be believed about a browser's address. Without it, none is.
	ConsoleKey string
	// Audit takes the audit log. Without it, none is kept.
	Audit *slog.Logger
}

// Directory is a gateway's copy of the users and roles. It is safe for concurrent use.
type Directory struct {
	Config
	env       environment.Env
	audit     *audit
	passwords *passwords

	offering sync.Mutex
	current  atomic.Pointer[list]
	// confirmed is when a router last said that the copy was the latest.
	confirmed atomic.Pointer[time.Time]
}

// list is one revision of them.
type list struct {
	*clusterv1.Access
	byID catalog.Principals
	// holders is by credential id. It has only those who can log in.
	holders  map[string]holder
	hasUsers bool
	// replaced is closed when there is a newer list.
	replaced chan struct{}
}

type holder struct {
	*clusterv1.Principal
	verifier *clusterv1.Verifier
	rights   func() *rights
	// secret is an access key's, unsealed once, since every signature needs it.
	secret func() (string, error)
}

// New returns a directory without users. Offer must give it the cluster's before any door opens.
func New(env environment.Env, config Config) *Directory {
	d := &Directory{Config: config, env: env, audit: newAudit(config.Audit), passwords: newPasswords()}
	d.current.Store(newList(nil, nil))
	d.Confirm(time.Now())
	return d
}

func newList(access *clusterv1.Access, seal credential.SealKey) *list {
	l := &list{Access: access, byID: catalog.PrincipalsByID(access), holders: map[string]holder{}, replaced: make(chan struct{})}
	for _, principal := range access.GetPrincipals() {
		if !principal.Login {
			continue
		}
		l.hasUsers = true
		rights := sync.OnceValue(func() *rights { return rightsOf(l.byID.WithRoles(principal)) })
		for _, verifier := range principal.Credentials {
			l.holders[verifier.Id] = holder{principal, verifier, rights, sync.OnceValues(func() (string, error) { return seal.Secret(verifier) })}
		}
	}
	return l
}

// Offer takes the users and roles, which may be nil, if they are newer than the directory's.
func (d *Directory) Offer(access *clusterv1.Access) {
	d.offering.Lock()
	defer d.offering.Unlock()
	if old := d.current.Load(); access.GetRevision() > old.GetRevision() {
		next := newList(access, d.Seal)
		d.current.Store(next)
		d.passwords.retain(next)
		close(old.replaced)
	}
}

// Current returns the users and roles, or nil if there have never been any, and a channel that is closed when they change.
func (d *Directory) Current() (*clusterv1.Access, <-chan struct{}) {
	l := d.current.Load()
	return l.Access, l.replaced
}

// Open reports whether callers need no credentials.
func (d *Directory) Open() bool { return !d.Required && !d.current.Load().hasUsers }

// freshTime is how long a revocation may take to hold.
const freshTime = 2 * time.Second

// Confirm records that the directory was the latest at some time.
func (d *Directory) Confirm(at time.Time) { d.confirmed.Store(&at) }

// Fresh reports whether the directory may decide alone. A gateway that can reach no router hears of no revocation.
func (d *Directory) Fresh() bool { return d.Open() || time.Since(*d.confirmed.Load()) < freshTime }

// Close completes the audit log.
func (d *Directory) Close() { d.audit.close() }
