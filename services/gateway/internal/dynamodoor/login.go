package dynamodoor

import (
	"context"
	"net/netip"

	"github.com/hengedb/henge/services/gateway/internal/access"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/refusal"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/signature"
)

func (c *call) origin() access.Origin {
	remote, _ := netip.ParseAddrPort(c.request.RemoteAddr) // It is TCP's.
	return access.Origin{Door: "dynamodb", Address: remote.Addr().Unmap()}
}

// beginLogin refuses all that it can before the body is read.
func (c *call) beginLogin() (err error) {
	users, origin := c.core.Users, c.origin()
	if users.Open() {
		if err := c.checkSite(c.request); err != nil {
			return err
		}
		c.session, err = users.Anonymous(origin, "the first user has just been made; sign the request with an access key")
		return err
	}
	var refused *refusal.Error
	if c.claim, refused = signature.Parse(c.request); refused != nil {
		users.Refused(origin, refused.Message)
		return refused
	}
	if err := c.claim.CheckTime(c.env.Now()); err != nil {
		users.Refused(origin, "the signature's time is too far from the gateway's")
		return err
	}
	return users.CheckAccessKey(origin, c.claim.KeyID)
}

// finishLogin comes before the body is decoded. Whatever else an operation needs, it needs some grant in the door's keyspace.
func (c *call) finishLogin(ctx context.Context, body []byte) (err error) {
	if c.session == nil {
		mismatch := false
		c.session, err = c.core.Users.BySignature(c.origin(), c.claim.KeyID, func(secret string) bool {
			mismatch = !c.verifier.Verify(&c.claim, c.request, body, secret)
			return !mismatch
		})
		if mismatch {
			return refusal.Unauthenticated(refusal.InvalidSignature, "The request signature we calculated does not match the signature you provided. Check the secret access key, and that no proxy changes the request")
		} else if err != nil {
			return err
		}
	}
	c.ctx = access.With(ctx, c.session)
	if c.caller, err = c.core.Users.Caller(c.ctx); err != nil {
		return err
	}
	return c.caller.NeedToSee(access.Scope{Keyspace: c.Keyspace})
}

// forgetRevokedKeys leaves nothing in memory that was derived from one. It runs until ctx ends.
func (d *Door) forgetRevokedKeys(ctx context.Context) {
	for ctx.Err() == nil {
		_, changed := d.core.Users.Current()
		d.verifier.Forget()
		select {
		case <-changed:
		case <-ctx.Done():
		}
	}
}
