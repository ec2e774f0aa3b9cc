package commands

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/hengedb/henge/cmd/henge/internal/connection"
	"github.com/hengedb/henge/cmd/henge/internal/rates"
	"github.com/hengedb/henge/cmd/henge/internal/tabledef"
	"github.com/hengedb/henge/pkg/api/hengev1"
)

// explainCommand takes from each command its flags and how it builds its request, and never its action.
// So the only call that a request can reach is Explain.
func explainCommand(flags *connection.Flags) *cobra.Command {
	cmd := group("explain", "Say what a command would cost and why, without running it",
		explainRead(flags, newGet(), func(r *hengev1.GetRequest) *hengev1.ExplainRequest {
			return &hengev1.ExplainRequest{Request: &hengev1.ExplainRequest_Get{Get: r}}
		}),
		explainWrite(flags, newPut()), explainWrite(flags, newUpdate()), explainWrite(flags, newDelete()), explainTransact(flags),
		explainRead(flags, newQuery(), func(r *hengev1.QueryRequest) *hengev1.ExplainRequest {
			return &hengev1.ExplainRequest{Request: &hengev1.ExplainRequest_Query{Query: r}}
		}),
		explainRead(flags, newScan(), func(r *hengev1.ScanRequest) *hengev1.ExplainRequest {
			return &hengev1.ExplainRequest{Request: &hengev1.ExplainRequest_Scan{Scan: r}}
		}),
	)
	for _, sub := range cmd.Commands() {
		sub.Short, sub.Long = fmt.Sprintf("Explain `henge %s`, with the same arguments and flags", sub.Name()), ""
		sub.Example = strings.ReplaceAll(sub.Example, "  henge ", "  henge explain ")
	}
	return cmd
}

func explainRead[R any](flags *connection.Flags, r read[R], wrap func(R) *hengev1.ExplainRequest) *cobra.Command {
	r.cmd.RunE = onTable(flags, func(c *call, table *tabledef.Table, args []string) error {
		request, err := r.build(c, table, args)
		if err != nil {
			return err
		}
		return c.explain(wrap(request))
	})
	return r.cmd
}

func explainWrite(flags *connection.Flags, w *write) *cobra.Command {
	w.registerAlone()
	w.cmd.RunE = onTable(flags, func(c *call, table *tabledef.Table, args []string) error {
		item, err := w.buildAlone(c, table, args)
		if err != nil {
			return err
		}
		request := &hengev1.ExplainRequest{}
		switch kind := item.GetKind().(type) {
		case *hengev1.TransactItem_Put:
			request.Request = &hengev1.ExplainRequest_Put{Put: kind.Put}
		case *hengev1.TransactItem_Update:
			request.Request = &hengev1.ExplainRequest_Update{Update: kind.Update}
		case *hengev1.TransactItem_Delete:
			request.Request = &hengev1.ExplainRequest_Delete{Delete: kind.Delete}
		}
		return c.explain(request)
	})
	return w.cmd
}

func explainTransact(flags *connection.Flags) *cobra.Command {
	return newTransact(flags, func(c *call, t transaction) error {
		return c.explain(&hengev1.ExplainRequest{Request: &hengev1.ExplainRequest_TransactWrite{TransactWrite: t.request}})
	})
}

func (c *call) explain(request *hengev1.ExplainRequest) error {
	explained, err := c.client.Capacity().Explain(c.ctx, request)
	if err != nil {
		return err
	}
	var steps, summary [][]string
	for i, step := range explained.GetSteps() {
		steps = append(steps, []string{fmt.Sprint(i+1, "."), step.GetAction()}, []string{"", step.GetReason()}, []string{"", rates.Cost(step.GetConsumed())})
	}
	for _, consumed := range explained.GetConsumed() {
		summary = append(summary, []string{"total: " + rates.Cost(consumed)})
	}
	if estimate := explained.GetEstimatedReadUnits(); estimate > 0 {
		summary = append(summary, []string{fmt.Sprintf("all pages: about %s read units", humanize.Commaf(estimate))})
	}
	for _, warning := range explained.GetWarnings() {
		summary = append(summary, []string{"warning: " + warning})
	}
	return c.report(explained, steps, summary)
}
