package core

import (
	"context"
	"strings"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/fault"
)

// Cancellation is the error of a transaction of which some item failed.
type Cancellation struct {
	// Failures has each item's, or nil, and Rows the row that made its condition false, if it asked for that.
	Failures []error
	Rows     []*Page

	summary *fault.Error
}

func (c *Cancellation) Error() string { return c.summary.Message }
func (c *Cancellation) Unwrap() error { return c.summary }

// cancellation returns the error of a transaction whose items have these results, if one failed.
func (c *Core) cancellation(ctx context.Context, results []*clusterv1.Result, claims []claim) error {
	if firstError(results) == nil {
		return nil
	}
	cancelled := &Cancellation{Failures: make([]error, len(results)), Rows: make([]*Page, len(results))}
	reasons := make([]string, len(results))
	for i, result := range results {
		if reasons[i] = "NONE"; result.GetError() == nil {
			continue
		}
		failure := fault.FromProto(result.Error)
		if reasons[i], cancelled.Failures[i] = failure.Name(), failure; cancelled.summary == nil {
			cancelled.summary = fault.New(fault.TransactionCancelled, "the transaction was cancelled by item %d: %s", i, failure.Message)
		}
		if len(result.Page.GetRows()) > 0 {
			cancelled.Rows[i] = c.returned(ctx, claims[i].table, result.Page)
		}
	}
	cancelled.summary.Metadata = map[string]string{"reasons": strings.Join(reasons, ",")}
	return cancelled
}
