package dynamodoor

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/services/gateway/internal/dynamodoor/refusal"
)

const (
	maxJobs = 4
	// jobPatience is how long a call waits, so that a small table is done by the time that it answers.
	jobPatience = time.Second
)

// jobs runs the backups and restores that outlast their calls. They end with the gateway.
type jobs struct {
	log     *slog.Logger
	ctx     context.Context
	cancel  context.CancelFunc
	slots   chan struct{}
	running sync.WaitGroup
}

func newJobs(log *slog.Logger) *jobs {
	j := &jobs{log: log, slots: make(chan struct{}, maxJobs)}
	j.ctx, j.cancel = context.WithCancel(context.Background())
	return j
}

// run calls begin if there is room, and then what that returns. It reports whether that has ended in time to say how.
func (j *jobs) run(what string, begin func() (finish func(context.Context) error, err error)) (ended bool, _ error) {
	select {
	case j.slots <- struct{}{}:
	default:
		return false, refusal.New(refusal.LimitExceeded, "A gateway runs at most %d backups and restores at once", maxJobs)
	}
	finish, err := begin()
	if err != nil {
		<-j.slots
		return false, err
	}
	outcome := make(chan error, 1)
	j.running.Go(func() {
		err := finish(j.ctx)
		if <-j.slots; err != nil {
			j.log.Error("a "+what+" failed, and was undone", "reason", fault.From(err).Reason, "error", err)
		}
		outcome <- err
	})
	select {
	case err := <-outcome:
		return true, err
	case <-time.After(jobPatience):
		return false, nil
	}
}

// stop follows the last call.
func (j *jobs) stop() {
	j.cancel()
	j.running.Wait()
}
