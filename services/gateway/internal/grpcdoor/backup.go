package grpcdoor

import (
	"context"

	"github.com/hengedb/henge/pkg/api/clusterv1"
)

// BackupStep implements BackupService.
func (d *Door) BackupStep(ctx context.Context, step *clusterv1.BackupStepRequest) (*clusterv1.BackupStepResponse, error) {
	return d.core.BackupStep(ctx, step)
}
