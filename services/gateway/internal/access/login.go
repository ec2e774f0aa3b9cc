package access

import (
	"context"
	"crypto/x509"
	"net"
	"net/netip"
	"slices"
	"time"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/catalog"
	"github.com/hengedb/henge/pkg/credential"
	"github.com/hengedb/henge/pkg/fault"
)

// While the directory is Open, every way of logging in succeeds, as anonymous.

// Origin is where a caller comes from.
type Origin struct {
	// Door is "grpc", "dynamodb", "cql" or "console".
	Door    string
	Address netip.Addr
}

// From returns the origin of a TCP connection.
func From(door string, remote net.Addr) Origin {
	tcp, _ := remote.(*net.TCPAddr)
	return Origin{door, tcp.AddrPort().Addr().Unmap()}
}

// Session is a caller who has logged in. It is good for as long as its credential is, and has the grants of each moment.
type Session struct {
	origin Origin
	// An anonymous session has no credential.
	user, credential string
	userID           uint64
	// expires is set for a certificate, and for a token from Login.
	expires time.Time
	// own is set if Henge itself is the caller.
	own bool
}

type sessionKey struct{}

// With returns the context for a session's requests.
func With(ctx context.Context, s *Session) context.Context {
	return context.WithValue(ctx, sessionKey{}, s)
}

var ownSession = &Session{user: "(henge)", own: true}

// Own returns the context for what a gateway asks on its own account. No answer to that may reach a caller unchecked.
func Own(ctx context.Context) context.Context { return With(ctx, ownSession) }

func (d *Directory) admit(origin Origin, h holder) *Session {
	d.audit.repeatable(event{kind: "login", user: h.Name, Origin: origin, detail: h.verifier.Id})
	return &Session{origin: origin, user: h.Name, userID: h.Id, credential: h.verifier.Id}
}

// refuse takes the user whose name or credential was claimed, if there is one. An unknown name is not logged: it may be a password.
func (d *Directory) refuse(origin Origin, user, cause string) error {
	d.audit.repeatable(event{kind: "login_failed", user: user, Origin: origin, detail: cause})
	return fault.New(fault.Unauthenticated, "%s", cause)
}

// Anonymous is for a caller without credentials, or with some that its door cannot use. The cause is then given
// to the caller and to the audit log, so it must not quote the request.
func (d *Directory) Anonymous(origin Origin, cause string) (*Session, error) {
	if d.Open() {
		return &Session{origin: origin, user: credential.Anonymous}, nil
	}
	return nil, d.refuse(origin, "", cause)
}

// ByToken logs in. Like an access key, a token is too long to guess, so its failures lock nobody out.
func (d *Directory) ByToken(origin Origin, token string) (*Session, error) {
	const cause = "the token is wrong, or has been revoked"
	switch h, found := d.current.Load().holders[credential.TokenID(token)]; {
	case !found:
		return d.Anonymous(origin, cause)
	case h.verifier.Kind == credential.Password:
		return d.byLoginToken(origin, h, token)
	case !credential.IsToken(h.verifier, token):
		return nil, d.refuse(origin, h.Name, cause)
	default:
		return d.admit(origin, h), nil
	}
}

// ByCertificate logs in a caller whom TLS has shown to have the certificate's key.
func (d *Directory) ByCertificate(origin Origin, certificate *x509.Certificate) (*Session, error) {
	h, found := d.current.Load().holders[credential.CertificateID(certificate.Raw)]
	switch now := d.env.Now(); {
	case !found:
		return d.Anonymous(origin, "no user has this client certificate")
	case now.Before(certificate.NotBefore) || now.After(certificate.NotAfter):
		return nil, d.refuse(origin, h.Name, "the client certificate has expired, or is not valid yet")
	default:
		session := d.admit(origin, h)
		session.expires = certificate.NotAfter
		return session, nil
	}
}

// Refused logs credentials that a door has found fault with itself. The cause must not quote the request.
func (d *Directory) Refused(origin Origin, cause string) { _ = d.refuse(origin, "", cause) }

const unknownKey = "the access key is unknown, or has been revoked"

// CheckAccessKey refuses one that no user has, before the request that it has signed is read. It logs nobody in.
func (d *Directory) CheckAccessKey(origin Origin, keyID string) error {
	if d.current.Load().holders[keyID].verifier.GetKind() != credential.AccessKey {
		return d.refuse(origin, "", unknownKey)
	}
	return nil
}

// BySignature logs in a caller whose request was signed with an access key's secret. It calls signed only if it knows the key.
func (d *Directory) BySignature(origin Origin, keyID string, signed func(secret string) bool) (*Session, error) {
	h, found := d.current.Load().holders[keyID]
	if !found || h.verifier.Kind != credential.AccessKey {
		return d.Anonymous(origin, unknownKey)
	}
	secret, err := h.secret()
	if err != nil {
		return nil, d.refuse(origin, h.Name, err.Error())
	}
	if !signed(secret) {
		return nil, d.refuse(origin, h.Name, "the signature does not match the request and the secret access key")
	}
	return d.admit(origin, h), nil
}

// ByPassword logs in. It takes as long for a name that no user has, and may wait its turn for as long as ctx lasts.
func (d *Directory) ByPassword(ctx context.Context, origin Origin, name, password string) (*Session, error) {
	if d.Open() {
		return d.Anonymous(origin, "the first user has just been made; log in again")
	}
	l, verifier := d.current.Load(), credential.NoPassword
	principal, _ := catalog.FindPrincipal(l.Access, name)
	if i := slices.IndexFunc(principal.GetCredentials(), func(v *clusterv1.Verifier) bool { return v.Kind == credential.Password }); i >= 0 && principal.Login {
		verifier = principal.Credentials[i]
	}
	switch err := d.passwords.check(ctx, origin.Address, name, verifier, password); {
	case fault.Is(err, fault.Unauthenticated):
		return nil, d.refuse(origin, principal.GetName(), err.Error())
	case err != nil:
		return nil, err
	default:
		return d.admit(origin, l.holders[verifier.Id]), nil
	}
}

// Caller returns what the session in ctx may do now. Its error is Unauthenticated.
func (d *Directory) Caller(ctx context.Context) (Caller, error) {
	s, _ := ctx.Value(sessionKey{}).(*Session)
	switch {
	case s == nil:
		return Caller{}, fault.New(fault.Unauthenticated, "the request comes from nobody who has logged in")
	case s.own || s.credential == "" && d.Open():
		return Caller{d, s, everything}, nil
	case s.credential == "":
		return Caller{}, d.refuse(s.origin, "", "the cluster now has users; connect again with credentials")
	}
	h, found := d.current.Load().holders[s.credential]
	if !found || h.Id != s.userID || !s.expires.IsZero() && d.env.Now().After(s.expires) {
		return Caller{}, d.refuse(s.origin, s.user, "the credential has been revoked, or has expired; connect again with another")
	}
	return Caller{d, s, h.rights()}, nil
}
