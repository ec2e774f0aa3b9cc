package commands

import (
	"cmp"
	"errors"
	"fmt"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/hengedb/henge/cmd/henge/internal/changes"
	"github.com/hengedb/henge/cmd/henge/internal/connection"
	"github.com/hengedb/henge/cmd/henge/internal/moment"
	"github.com/hengedb/henge/cmd/henge/internal/tabledef"
	"github.com/hengedb/henge/cmd/henge/internal/terminal"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
)

// resumePause is the rest after an outage has outlasted the client's own retries.
const resumePause = 500 * time.Millisecond

// tail is the command, its flags, and how far it has got.
type tail struct {
	// request has the cursor after the last change that has been written out.
	request          hengev1.TailRequest
	oldest, noFollow bool
	cursorFile       optionalFlag
	bookmark         *changes.Bookmark
	// begun is set once the stream has answered, and stalled while it does not.
	begun, stalled bool
}

func tailCommand(flags *connection.Flags) *cobra.Command {
	t := &tail{}
	cmd := &cobra.Command{
		Use:   "tail TABLE",
		Short: "Print a table's changes as they are made",
		Long: "Print a table's changes as they are made, from now on unless a flag says otherwise. The table needs a stream.\n" +
			"When it ends, it prints on standard error the cursor that resumes it. With --json, every value names its kind.",
		Example: "  henge tail orders\n  henge tail orders --since 10m --no-follow\n  henge tail orders --oldest --cursor-file orders.cursor --json >> orders.jsonl",
		Args:    takes(1, 1),
		RunE:    connected(flags, t.run),
	}
	own := cmd.Flags()
	own.BoolVar(&t.oldest, "oldest", false, "begin with the oldest change that is kept")
	own.Func("since", "begin at this `time`: 90m or 7d ago, 2024-01-31, or 2024-01-31T09:00, in UTC", func(text string) error {
		since, err := moment.Parse(text, time.Now())
		t.request.From = &hengev1.TailRequest_Since{Since: since.UnixMicro()}
		return err
	})
	own.Func("cursor", "resume from the `cursor` that an earlier run printed", func(cursor string) error {
		t.request.From = &hengev1.TailRequest_Cursor{Cursor: cursor}
		return nil
	})
	own.Var(&t.cursorFile, "cursor-file", "keep the cursor in this `file`; if that has one, resume from it, whatever the other flags say")
	own.BoolVar(&t.noFollow, "no-follow", false, "stop once every change made before the command began has been printed")
	cmd.MarkFlagsMutuallyExclusive("oldest", "since", "cursor")
	return cmd
}

func (t *tail) run(c *call, args []string) (err error) {
	if t.request.Keyspace, t.request.Table = c.Keyspace, args[0]; t.oldest {
		t.request.From = &hengev1.TailRequest_Oldest{Oldest: true}
	}
	if err := t.openBookmark(c); err != nil {
		return fmt.Errorf("--cursor-file: %w", err)
	}
	// A reader that goes away must not keep the cursor from being saved and printed.
	signal.Ignore(syscall.SIGPIPE)
	defer func() {
		if t.bookmark != nil {
			err = cmp.Or(t.bookmark.Flush(), err)
		}
		if cursor := t.request.GetCursor(); t.begun || cursor != "" && !fault.Is(err, fault.InvalidRequest) {
			fmt.Fprintln(c.errOut, "cursor:", terminal.Escape(cursor))
		}
	}()
	table, err := tabledef.Describe(c.ctx, c.client.Schema(), c.Keyspace, args[0])
	if err != nil {
		return err
	}
	return t.follow(c, table)
}

func (t *tail) openBookmark(c *call) (err error) {
	if !t.cursorFile.set {
		return nil
	}
	if t.cursorFile.text == "" {
		return errors.New("name a file")
	}
	var cursor string
	if t.bookmark, cursor, err = changes.OpenBookmark(t.cursorFile.text, c.out); cursor != "" {
		t.request.From = &hengev1.TailRequest_Cursor{Cursor: cursor}
	}
	return err
}

// follow waits out any outage once it has begun, and an interrupt is its normal end. With --no-follow, both are failures.
func (t *tail) follow(c *call, table *tabledef.Table) error {
	for {
		broke, err := t.printUntilBroken(c, table)
		switch {
		case !broke || t.noFollow || !t.begun:
			return err
		case c.ctx.Err() != nil:
			return nil
		case !fault.Transient(err):
			return err
		case !t.stalled:
			t.stalled = true
			c.note("waiting to go on from the same place: %v", err)
		}
		select {
		case <-c.ctx.Done():
		case <-time.After(resumePause):
		}
	}
}

// printUntilBroken reports whether its error is the stream's, and not the output's.
func (t *tail) printUntilBroken(c *call, table *tabledef.Table) (broke bool, _ error) {
	for message, err := range c.client.Tail(c.ctx, &t.request) {
		if err != nil {
			return true, err
		}
		if err := printChanges(c, table, message.GetChanges()); err != nil {
			return false, err
		}
		t.request.From = &hengev1.TailRequest_Cursor{Cursor: message.GetCursor()}
		t.begun, t.stalled = true, t.stalled && !message.GetCaughtUp()
		if t.bookmark != nil {
			err = t.bookmark.Move(message.GetCursor())
		}
		if err != nil || t.noFollow && message.GetCaughtUp() {
			return false, err
		}
	}
	return false, nil
}

func printChanges(c *call, table *tabledef.Table, received []*hengev1.RowChange) error {
	if len(received) == 0 {
		return nil
	}
	var lines []byte
	for _, next := range received {
		switch change, err := changes.FromProto(table, next); {
		case err != nil:
			return err
		case c.JSON:
			lines = change.AppendJSON(lines)
		default:
			lines = change.AppendText(lines)
		}
	}
	_, err := terminal.Escaping(c.out).Write(lines)
	return err
}
