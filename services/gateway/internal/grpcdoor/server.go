// Package grpcdoor serves the public gRPC API, as a translation onto the core's request model.
package grpcdoor

import (
	"context"
	"crypto/tls"
	"net"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/health"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/reflection"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/codec"
	"github.com/hengedb/henge/pkg/environment"
	"github.com/hengedb/henge/pkg/lifecycle"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/pkg/workers"
	"github.com/hengedb/henge/services/gateway/internal/admission"
	"github.com/hengedb/henge/services/gateway/internal/core"
	"github.com/hengedb/henge/services/gateway/internal/language"
)

const (
	maxStreamsPerConnection = 256
	// maxMetadataBytes is read before a caller has logged in. gRPC's own limit is 16 MiB.
	maxMetadataBytes = 32 << 10
	// streamWindow bounds what a caller can send on a stream before the door reads it.
	streamWindow     = 256 << 10
	connectionWindow = 16 << 20
	// hangUpGrace is how long a drained door waits for streams that are not its own, such as
	// health watches, and for callers to take their last replies.
	hangUpGrace = time.Second
)

// Config sets up a door.
type Config struct {
	// TLS, if it is set, is demanded of every caller.
	TLS *tls.Config
	// Languages are those of StatementService.
	Languages map[hengev1.Language]language.Language
	// TraceViewer is the URL to which a trace's id is added to see it. It is empty if no traces are exported.
	TraceViewer string
}

// Door is a running gRPC server.
type Door struct {
	Config
	hengev1.UnimplementedStatementServiceServer
	hengev1.UnimplementedDataServiceServer
	hengev1.UnimplementedSchemaServiceServer
	hengev1.UnimplementedClusterServiceServer
	hengev1.UnimplementedCapacityServiceServer
	hengev1.UnimplementedStreamServiceServer
	hengev1.UnimplementedAccessServiceServer
	clusterv1.UnimplementedBackupServiceServer

	env        environment.Env
	core       *core.Core
	budget     *admission.Budget
	arrivals   *admission.Arrivals
	operations map[string]*operation
	server     *grpc.Server
	health     *health.Server
	workers    workers.Pool

	// receiving counts the requests that are still arriving, whose size is not known yet.
	receiving atomic.Int32
	streams   atomic.Int32
	// running counts the calls that Drain waits for.
	running    atomic.Int32
	draining   context.Context
	beginDrain context.CancelFunc
}

// Serve takes over the socket, and serves on it until Drain.
func Serve(env environment.Env, socket net.Listener, config Config, c *core.Core, budget *admission.Budget) *Door {
	d := &Door{Config: config, env: env, core: c, budget: budget, arrivals: admission.NewArrivals(), operations: map[string]*operation{}, health: health.NewServer()}
	d.draining, d.beginDrain = context.WithCancel(context.Background())
	transport := insecure.NewCredentials()
	if config.TLS != nil {
		// A client's certificate is looked up, not traced to an authority.
		secure := config.TLS.Clone()
		secure.ClientAuth = tls.RequestClientCert
		transport = credentials.NewTLS(secure)
	}
	d.server = grpc.NewServer(
		grpc.Creds(transport), grpc.ConnectionTimeout(stallPatience),
		grpc.ForceServerCodecV2(codec.Codec{}),
		grpc.InTapHandle(makeAbortable),
		grpc.MaxRecvMsgSize(limits.RequestBytes), grpc.MaxHeaderListSize(maxMetadataBytes),
		grpc.MaxConcurrentStreams(maxStreamsPerConnection),
		grpc.StaticStreamWindowSize(streamWindow), grpc.StaticConnWindowSize(connectionWindow),
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: time.Second, PermitWithoutStream: true}),
		grpc.KeepaliveParams(keepalive.ServerParameters{Time: time.Minute}),
	)
	for _, service := range []grpc.ServiceDesc{
		hengev1.DataService_ServiceDesc, hengev1.SchemaService_ServiceDesc, hengev1.ClusterService_ServiceDesc,
		hengev1.CapacityService_ServiceDesc, hengev1.StreamService_ServiceDesc, hengev1.AccessService_ServiceDesc, hengev1.StatementService_ServiceDesc,
		clusterv1.BackupService_ServiceDesc,
	} {
		d.server.RegisterService(d.guard(service), d)
		d.health.SetServingStatus(service.ServiceName, grpc_health_v1.HealthCheckResponse_SERVING)
	}
	grpc_health_v1.RegisterHealthServer(loggedIn{d.server, d}, d.health)
	reflection.Register(loggedIn{d.server, d})
	go func() { _ = d.server.Serve(outlets{socket, budget}) }()
	return d
}

// Drain refuses new calls, finishes those in progress for as long as ctx lasts, and stops.
func (d *Door) Drain(ctx context.Context) {
	d.health.Shutdown()
	d.beginDrain()
	stopped := make(chan struct{})
	go func() {
		d.server.GracefulStop()
		close(stopped)
	}()
	for d.running.Load() > 0 && ctx.Err() == nil {
		time.Sleep(time.Millisecond)
	}
	ctx, cancel := context.WithTimeout(ctx, hangUpGrace)
	defer cancel()
	lifecycle.Wait(ctx, func() { <-stopped })
	d.server.Stop()
	d.workers.Close()
}
