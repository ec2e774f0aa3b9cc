package core

import (
	"context"

	"github.com/hengedb/henge/pkg/api/clusterv1"
)

// These let a door refuse the whole of a request that it makes in steps, before the first.

// CheckWrite reports why a write does not fit its table or the caller's grants, without making it.
func (c *Core) CheckWrite(ctx context.Context, write *Write) error {
	return c.tables.with(ctx, write.Table, func(t *table) error {
		_, err := c.planOf(ctx, &Bill{}, t, write)
		return err
	})
}

// CheckChange reports what the caller lacks for a Change, without making it.
func (c *Core) CheckChange(ctx context.Context, request *clusterv1.Request) error {
	_, _, err := c.permit(ctx, request)
	return err
}
