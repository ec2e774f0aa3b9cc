package grpcdoor

import (
	"context"
	"slices"
	"strings"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/peer"

	"github.com/hengedb/henge/pkg/credential"
	"github.com/hengedb/henge/services/gateway/internal/access"
)

// login returns a call's context with its session. A token counts before a client certificate.
func (d *Door) login(ctx context.Context) (context.Context, error) {
	from, _ := peer.FromContext(ctx)
	origin, users := d.originOf(ctx), d.core.Users
	secured, _ := from.AuthInfo.(credentials.TLSInfo)
	var session *access.Session
	var err error
	if given := metadata.ValueFromIncomingContext(ctx, "authorization"); len(given) > 0 {
		if scheme, token, _ := strings.Cut(given[0], " "); strings.EqualFold(scheme, "Bearer") {
			session, err = users.ByToken(origin, strings.TrimSpace(token))
		} else {
			session, err = users.Anonymous(origin, `the metadata "authorization" must be "Bearer", a space and a token`)
		}
	} else if certificates := secured.State.PeerCertificates; len(certificates) > 0 {
		session, err = users.ByCertificate(origin, certificates[0])
	} else {
		session, err = users.Anonymous(origin, `this cluster needs credentials: a token, as the metadata "authorization: Bearer TOKEN", or a client certificate`)
	}
	return access.With(ctx, session), err
}

func (d *Door) originOf(ctx context.Context) access.Origin {
	if claims := metadata.ValueFromIncomingContext(ctx, credential.BrowserMetadata); len(claims) == 1 {
		if browser, vouched := credential.BrowserIn(claims[0], d.core.Users.ConsoleKey); vouched {
			return access.Origin{Door: "console", Address: browser}
		}
	}
	from, _ := peer.FromContext(ctx)
	return access.From("grpc", from.Addr)
}

// loggedIn registers the services that are not Henge's own, health and reflection, so that they need credentials too.
type loggedIn struct {
	*grpc.Server
	door *Door
}

func (l loggedIn) RegisterService(service *grpc.ServiceDesc, implementation any) {
	guarded := *service
	guarded.Methods, guarded.Streams = slices.Clone(service.Methods), slices.Clone(service.Streams)
	for i, method := range service.Methods {
		guarded.Methods[i].Handler = func(server any, ctx context.Context, decode func(any) error, _ grpc.UnaryServerInterceptor) (any, error) {
			if _, err := l.door.login(ctx); err != nil {
				return nil, err
			}
			l.door.nameViewer(ctx)
			return method.Handler(server, ctx, decode, nil)
		}
	}
	for i, method := range service.Streams {
		guarded.Streams[i].Handler = func(server any, stream grpc.ServerStream) error {
			if _, err := l.door.login(stream.Context()); err != nil {
				return err
			}
			return method.Handler(server, stream)
		}
	}
	l.Server.RegisterService(&guarded, implementation)
}
