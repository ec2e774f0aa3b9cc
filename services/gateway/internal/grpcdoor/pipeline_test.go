package grpcdoor

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/semaphore"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/batching"
	"github.com/hengedb/henge/pkg/environment"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/services/gateway/internal/observation"
)

type idleStream struct {
	hengev1.DataService_PipelineServer
}

func (idleStream) Context() context.Context { return context.Background() }

func TestEachCallOfARefusedMessageIsAnswered(t *testing.T) {
	door := &Door{operations: map[string]*operation{}}
	for _, name := range []string{"Get", "Pipeline"} {
		door.operations[name] = &operation{observation.NewOperation(environment.Silent(), name)}
	}
	p := &pipeline{door: door, stream: idleStream{}, outbox: batching.NewQueue[answered](), unsent: semaphore.NewWeighted(2)}
	get := &hengev1.Call_Get{Get: &hengev1.GetRequest{Table: "t"}}
	request, err := (&hengev1.PipelineRequest{Calls: []*hengev1.Call{{Id: 7, Request: get}, {Id: 9}}}).MarshalVT()
	require.NoError(t, err)

	require.ErrorIs(t, p.refuseAll(request[:len(request)-1]), errMalformed)
	require.NoError(t, p.refuseAll(request))
	replies, _ := p.outbox.Take(replyBatchSize)
	reasons := map[uint64]fault.Reason{}
	for _, a := range replies {
		reasons[a.reply.Id] = a.reply.GetError().GetReason()
	}
	require.Equal(t, map[uint64]fault.Reason{7: fault.Overloaded, 9: fault.Overloaded}, reasons)
	require.False(t, p.unsent.TryAcquire(1), "each holds a place until it is sent")
}
