package commands

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/hengedb/henge/cmd/henge/internal/connection"
	"github.com/hengedb/henge/cmd/henge/internal/tabledef"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
)

// write is a put, update, delete or check: a command of its own, or a line of a transaction.
type write struct {
	cmd *cobra.Command
	// build makes the request from the arguments after the table's name.
	build func(c *call, table *tabledef.Table, args []string) (*hengev1.TransactItem, error)

	condition optionalFlag
	ttl       ttlFlag
	// A line of a transaction leaves the rest unset.
	level     hengev1.Consistency
	returning hengev1.Returning
	timestamp *int64
	requestID string
}

func newWrite(cmd *cobra.Command) *write {
	w := &write{cmd: cmd}
	cmd.Flags().Var(&w.condition, "if", "write only if the row meets a `condition`, such as \"NOT id EXISTS\" or \"stock >= 2\"")
	return w
}

func (w *write) registerTTL() {
	w.cmd.Flags().Var(&w.ttl, "ttl", "how long the values last, such as 90s, 12h or 30d; 0 means for ever (default the table's)")
}

func (w *write) options() *hengev1.WriteOptions {
	return &hengev1.WriteOptions{Timestamp: w.timestamp, TtlSeconds: w.ttl.seconds, RequestId: w.requestID}
}

// command adds the flags and the action of a write that stands alone.
func (w *write) command(flags *connection.Flags) *cobra.Command {
	w.registerAlone()
	w.cmd.RunE = onTable(flags, w.run)
	return w.cmd
}

func (w *write) registerAlone() {
	own := w.cmd.Flags()
	own.Func("return", "print the row as it was or as it is now: `old|new`", func(text string) error {
		w.returning = map[string]hengev1.Returning{"old": hengev1.Returning_RETURNING_OLD, "new": hengev1.Returning_RETURNING_NEW}[text]
		if w.returning == hengev1.Returning_RETURNING_UNSPECIFIED {
			return errors.New("use old or new")
		}
		return nil
	})
	own.Func("timestamp", "on a tunable table, the write's time in `microseconds` since 1970; the latest wins (default now)", func(text string) error {
		micros, err := strconv.ParseInt(text, 10, 64)
		if err != nil {
			return errors.New("use microseconds since 1970")
		}
		w.timestamp = &micros
		return nil
	})
	registerRequestID(w.cmd, &w.requestID)
}

func registerRequestID(cmd *cobra.Command, id *string) {
	cmd.Flags().StringVar(id, "request-id", "", "an `id` under which the command can be repeated for 10 minutes, and apply once")
}

func (w *write) buildAlone(c *call, table *tabledef.Table, args []string) (*hengev1.TransactItem, error) {
	w.level = c.Consistency()
	return w.build(c, table, args)
}

func (w *write) run(c *call, table *tabledef.Table, args []string) error {
	item, err := w.buildAlone(c, table, args)
	if err != nil {
		return err
	}
	var returned *hengev1.Row
	switch kind := item.GetKind().(type) {
	case *hengev1.TransactItem_Put:
		returned, err = c.client.Put(c.ctx, kind.Put)
	case *hengev1.TransactItem_Update:
		returned, err = c.client.Update(c.ctx, kind.Update)
	case *hengev1.TransactItem_Delete:
		returned, err = c.client.Delete(c.ctx, kind.Delete)
	}
	if fault.Is(err, fault.ConditionFailed) {
		return fmt.Errorf("the condition is false, so nothing changed: %.200s", w.condition.text)
	}
	if err != nil || returned == nil {
		return err
	}
	row, err := tabledef.RowFromProto(returned)
	if err != nil {
		return err
	}
	return new(rowFlags).printRow(c, table, row)
}
