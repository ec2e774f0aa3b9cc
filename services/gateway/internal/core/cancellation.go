package core

import (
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
func cancellation(results []*clusterv1.Result, claims []claim) error {
	if firstError(results) == nil {
		return nil
	}
	c := &Cancellation{Failures: make([]error, len(results)), Rows: make([]*Page, len(results))}
	reasons := make([]string, len(results))
	for i, result := range results {
		if reasons[i] = "NONE"; result.GetError() == nil {
			continue
		}
		failure := fault.FromProto(result.Error)
		if reasons[i], c.Failures[i] = failure.Name(), failure; c.summary == nil {
			c.summary = fault.New(fault.TransactionCancelled, "the transaction was cancelled by item %d: %s", i, failure.Message)
		}
		if len(result.Page.GetRows()) > 0 {
			c.Rows[i] = &Page{table: claims[i].table, stored: result.Page}
		}
	}
	c.summary.Metadata = map[string]string{"reasons": strings.Join(reasons, ",")}
	return c
}
