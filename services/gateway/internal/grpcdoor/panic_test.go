package grpcdoor

import (
	"net"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/environment"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/services/gateway/internal/access"
	"github.com/hengedb/henge/services/gateway/internal/admission"
	"github.com/hengedb/henge/services/gateway/internal/core"
)

func TestAPanicFailsOnlyItsRequest(t *testing.T) {
	socket, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	env := environment.Silent()
	// A core that was not made by New panics at any table.
	defer Serve(env, socket, Config{}, &core.Core{Users: access.New(env, access.Config{})}, admission.NewBudget(env, 1<<20)).Drain(t.Context())
	conn, err := grpc.NewClient(socket.Addr().String(), grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithNoProxy())
	require.NoError(t, err)
	defer conn.Close()
	data, get := hengev1.NewDataServiceClient(conn), &hengev1.GetRequest{Table: "t"}

	_, err = data.Get(t.Context(), get)
	require.ErrorContains(t, err, "met a bug")
	pipeline, err := data.Pipeline(t.Context())
	require.NoError(t, err)
	require.NoError(t, pipeline.Send(&hengev1.PipelineRequest{Calls: []*hengev1.Call{{Id: 1, Request: &hengev1.Call_Get{Get: get}}}}))
	response, err := pipeline.Recv()
	require.NoError(t, err)
	require.Equal(t, fault.OutcomeUnknown, response.Replies[0].GetError().GetReason())
}
