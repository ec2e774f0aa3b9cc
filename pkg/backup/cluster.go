package backup

import (
	"context"
	"time"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/lifecycle"
	"github.com/hengedb/henge/pkg/limits"
)

const (
	// patience is how long one step is tried: long enough for an election or a restart, which must not undo hours of work.
	patience             = limits.BackupIdle
	firstPause, maxPause = 20 * time.Millisecond, 2 * time.Second
)

type step = clusterv1.BackupStepRequest

// Cluster makes one attempt at a step.
type Cluster func(context.Context, *clusterv1.BackupStepRequest) (*clusterv1.BackupStepResponse, error)

func (c Cluster) do(ctx context.Context, asked *step) (*clusterv1.BackupStepResponse, error) {
	began := time.Now()
	for pause := firstPause; ; pause = min(2*pause, maxPause) {
		response, err := c(ctx, asked)
		if !fault.Transient(err) || time.Since(began) > patience || !lifecycle.Sleep(ctx, pause) {
			return response, err
		}
	}
}

// tidy makes one attempt at undoing something, even if the work was interrupted.
func (c Cluster) tidy(ctx context.Context, asked *step) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), limits.RequestTime)
	defer cancel()
	_, err := c(ctx, asked)
	return err
}

// Key returns the key that the cluster has for a salt. As a first step, it is not repeated for long if nothing answers.
func (c Cluster) Key(ctx context.Context, salt []byte) ([]byte, error) {
	response, err := c(ctx, &step{Kind: &clusterv1.BackupStepRequest_Salt{Salt: salt}})
	return response.GetKey(), err
}
