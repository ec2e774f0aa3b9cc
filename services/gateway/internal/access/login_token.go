package access

import (
	"context"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/limits"
)

// Login is ByPassword for a caller whose calls each bring their credentials. It returns a token for them.
func (d *Directory) Login(ctx context.Context, origin Origin, name, password string) (*hengev1.LoginResponse, error) {
	session, err := d.ByPassword(ctx, origin, name, password)
	if err != nil || session.credential == "" {
		return &hengev1.LoginResponse{}, err
	}
	h, found := d.current.Load().holders[session.credential]
	if !found {
		return nil, d.refuse(origin, session.user, "the password has just been changed")
	}
	expires := d.env.Now().Add(limits.LoginTime)
	return &hengev1.LoginResponse{Token: d.Seal.LoginToken(h.verifier, expires), Expires: expires.Unix()}, nil
}

func (d *Directory) byLoginToken(origin Origin, h holder, token string) (*Session, error) {
	switch expires, genuine := d.Seal.LoginExpiry(h.verifier, token); {
	case !genuine:
		return nil, d.refuse(origin, h.Name, "the token is wrong, or has been revoked")
	case d.env.Now().After(expires):
		return nil, d.refuse(origin, h.Name, "the login has expired; log in again")
	default:
		session := d.admit(origin, h)
		session.expires = expires
		return session, nil
	}
}
