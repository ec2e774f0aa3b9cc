package cqldoor

import (
	"context"
	"strings"

	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/services/gateway/internal/access"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/refusal"
	"github.com/hengedb/henge/services/gateway/internal/cqldoor/wire"
)

// loginBytes bounds a frame between STARTUP and the login.
const loginBytes = 4 << 10

var errNeedsTLS = refusal.New(refusal.Protocol, "This gateway takes only connections with TLS; give the driver the cluster's CA, or cqlsh --ssl")

func (c *connection) origin() access.Origin {
	return access.Origin{Door: "cql", Address: c.client.Addr()}
}

// greet answers STARTUP. While the cluster is open, that logs the caller in.
func (c *connection) greet(r *reply) error {
	users := c.door.core.Users
	if !users.Open() {
		r.SetAuthenticate()
		return nil
	}
	session, err := users.Anonymous(c.origin(), "the first user has just been made; connect again with credentials")
	if err != nil {
		return err
	}
	r.Opcode = wire.Ready
	return c.admit(session)
}

// logIn answers AUTH_RESPONSE, whose token is as SASL's PLAIN has it.
func (c *connection) logIn(r *reply, h wire.Header, body []byte) error {
	token, err := c.tokenIn(h, body)
	if err != nil {
		return err
	}
	users, parts := c.door.core.Users, strings.Split(string(token), "\x00")
	if len(parts) != 3 || parts[0] != "" && parts[0] != parts[1] {
		const cause = "a login is a user name and a password, each after a zero byte, and cannot be on behalf of another user"
		users.Refused(c.origin(), cause)
		return refusal.Login(fault.New(fault.Unauthenticated, cause))
	}
	ctx, cancel := context.WithTimeout(context.Background(), limits.RequestTime)
	defer cancel()
	session, err := users.ByPassword(ctx, c.origin(), parts[1], parts[2])
	if err == nil {
		err = c.admit(session)
	}
	if err != nil {
		return refusal.Login(err)
	}
	r.SetAuthSuccess()
	return nil
}

func (c *connection) tokenIn(h wire.Header, body []byte) (_ []byte, err error) {
	if size, _ := c.framing.Compression.PlainSize(h, body); size > loginBytes {
		return nil, tooBig(h.Opcode, size, loginBytes)
	}
	if body, err = c.framing.Compression.Expand(h, body); err != nil {
		return nil, err
	}
	var request wire.Request
	err = request.Decode(h, body)
	return request.Token, err
}

// admit lets the connection make requests.
func (c *connection) admit(session *access.Session) error {
	loggedIn := access.With(context.Background(), session)
	caller, err := c.door.core.Users.Caller(loggedIn)
	if err == nil {
		c.loggedIn, c.user = loggedIn, caller.Name()
		c.loginTimer.Stop()
	}
	return err
}

// caller fails once the connection's credential has been revoked.
func (c *connection) caller() (access.Caller, error) { return c.door.core.Users.Caller(c.loggedIn) }
