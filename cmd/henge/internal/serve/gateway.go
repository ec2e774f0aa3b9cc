package serve

import (
	"context"
	"errors"
	"fmt"

	"github.com/hengedb/henge/services/gateway"
)

func startGateway(ctx context.Context, i instance, w wiring) (running, error) {
	dynamo, err := i.dynamoConfig(ctx)
	if err != nil {
		return nil, fmt.Errorf("--backups: %w", err)
	}
	audit, err := openAuditLog(i.tuning.auditLog, w.stderr, w.env.Log)
	if err != nil {
		return nil, err
	}
	security := gateway.Security{Audit: audit.logger(i.name), ConsoleKey: w.consoleKey}
	if k := w.keyring; k != nil {
		security.TLS, security.Founder, security.Seal = k.DoorTLS(), k.Founder, k.Key.Seal()
	}
	started, err := gateway.Start(ctx, gateway.Config{
		Env: w.env, Network: w.network, Etcd: w.etcd, Listen: i.address(), Datacenter: i.datacenter, Unmetered: i.tuning.unmetered,
		CacheBytes: i.tuning.readCacheMB.bytes(), DynamoDB: dynamo, CQL: i.cqlConfig(), Security: security,
		TraceViewer: i.tuning.jaeger.viewer(w.traced),
	})
	if err != nil {
		return nil, audit.closeAfter(err)
	}
	return runningGateway{started, audit}, nil
}

type runningGateway struct {
	*gateway.Gateway
	audit *auditLog
}

// Stop limits only the requests' time. A gateway that cannot hand over its usage is left for its owner to kill.
func (g runningGateway) Stop(ctx context.Context) error {
	return g.audit.closeAfter(errors.Join(g.Drain(ctx), g.Gateway.Stop(context.WithoutCancel(ctx))))
}
