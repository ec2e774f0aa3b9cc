package repair

import (
	"context"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/link"
	"github.com/hengedb/henge/services/repair/internal/manual"
)

// maxRuns bounds the repairs that users have running on one instance.
const maxRuns = 4

var errBusy = fault.New(fault.Overloaded, "%d repairs are running already; retry when one has finished", maxRuns)

// handler is the service as routers call it.
type handler struct {
	runner *manual.Runner
	runs   chan struct{}
}

func (h handler) Start(ctx context.Context, request *clusterv1.Request, done link.Done) {
	if request.GetRepair() == nil {
		done.OrIgnore()(nil, fault.New(fault.Internal, "a repair service does not serve %T", request.Kind))
		return
	}
	select {
	case h.runs <- struct{}{}:
	default:
		done(nil, errBusy)
		return
	}
	go func() {
		response, err := h.runner.Repair(ctx, request.GetRepair())
		<-h.runs
		done(&clusterv1.Response{Repair: response}, err)
	}()
}
