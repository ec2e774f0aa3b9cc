package commands

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hengedb/henge/cmd/henge/internal/connection"
	"github.com/hengedb/henge/cmd/henge/internal/rowfile"
	"github.com/hengedb/henge/cmd/henge/internal/script"
	"github.com/hengedb/henge/cmd/henge/internal/terminal"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
	"github.com/hengedb/henge/pkg/limits"
)

// transaction is a request, and the line of each of its items.
type transaction struct {
	request *hengev1.TransactWriteRequest
	lines   []script.Line
}

func transactCommand(flags *connection.Flags) *cobra.Command {
	return newTransact(flags, func(c *call, t transaction) error {
		err := c.client.TransactWrite(c.ctx, t.request)
		if reasons := client.CancellationReasons(err); len(reasons) == len(t.lines) {
			return cmp.Or(c.reportReasons(t.lines, reasons), err)
		}
		return err
	})
}

// newTransact returns a command that reads a transaction, and hands it to use.
func newTransact(flags *connection.Flags, use func(*call, transaction) error) *cobra.Command {
	request := &hengev1.TransactWriteRequest{}
	cmd := &cobra.Command{
		Use:   "transact FILE",
		Short: "Make several writes to ordered tables, all or none",
		Long: "Make several writes to ordered tables, all or none. FILE may be - for standard input.\n" +
			"Each line is a put, update or delete as it would follow `henge` in a shell, or a condition on\n" +
			"a row that is not written: check TABLE KEY=VALUE... --if CONDITION.",
		Example: `  henge transact - <<'END'
  update accounts id=ada 'ADD balance -10' --if 'balance >= 10'
  update accounts id=bob 'ADD balance 10'
  check holds id=ada --if 'NOT id EXISTS'
  END`,
		Args: takes(1, 1),
		RunE: connected(flags, func(c *call, args []string) error {
			lines, err := c.readScript(args[0])
			if err != nil {
				return err
			}
			if request.Items, err = c.parseItems(lines); err != nil {
				return err
			}
			return use(c, transaction{request, lines})
		}),
	}
	registerRequestID(cmd, &request.RequestId)
	return cmd
}

func (c *call) readScript(name string) ([]script.Line, error) {
	in := c.in
	if name != "-" {
		file, err := os.Open(name)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		in = file
	}
	text, err := io.ReadAll(io.LimitReader(in, rowfile.MaxRecordBytes+1))
	if err != nil {
		return nil, err
	}
	if len(text) > rowfile.MaxRecordBytes {
		return nil, fmt.Errorf("the file is too large: a transaction writes at most %d MiB", limits.RequestBytes>>20)
	}
	lines, err := script.Split(string(text))
	switch {
	case err != nil:
		return nil, err
	case len(lines) == 0:
		return nil, errors.New("the transaction is empty; give it a put, update, delete or check on each line")
	case len(lines) > limits.TransactionItems:
		return nil, fmt.Errorf("the transaction has %d items, and the limit is %d", len(lines), limits.TransactionItems)
	}
	return lines, nil
}

func (c *call) reportReasons(lines []script.Line, reasons []hengev1.Reason) error {
	type item struct {
		Line   int    `json:"line"`
		Reason string `json:"reason"`
	}
	var items []item
	grid := [][]string{{"ITEM", "LINE", "REASON", "COMMAND"}}
	for i, line := range lines {
		reason := "NONE"
		if reasons[i] != client.NotAtFault {
			reason = strings.TrimPrefix(reasons[i].String(), "REASON_")
		}
		items = append(items, item{line.Number, reason})
		grid = append(grid, []string{fmt.Sprint(i), fmt.Sprint(line.Number), reason, fmt.Sprintf("%.70s", strings.Join(line.Words, " "))})
	}
	if c.JSON {
		return c.printJSON(map[string]any{"items": items})
	}
	return terminal.WriteGrid(c.out, grid)
}
