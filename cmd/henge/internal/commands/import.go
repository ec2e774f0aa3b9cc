package commands

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"

	"github.com/hengedb/henge/cmd/henge/internal/connection"
	"github.com/hengedb/henge/cmd/henge/internal/importer"
	"github.com/hengedb/henge/cmd/henge/internal/rowfile"
	"github.com/hengedb/henge/cmd/henge/internal/tabledef"
	"github.com/hengedb/henge/cmd/henge/internal/terminal"
	"github.com/hengedb/henge/pkg/api/hengev1"
)

func importCommand(flags *connection.Flags) *cobra.Command {
	var options importer.Options
	cmd := &cobra.Command{
		Use:   "import TABLE FILE",
		Short: "Load a CSV, TSV, JSON or JSON Lines file, or a DynamoDB export, into a table",
		Long: "Load a CSV, TSV, JSON or JSON Lines file into a table, which is created if it is missing.\n" +
			"FILE may be gzipped, or - for standard input. It may also hold DynamoDB's typed JSON, or be the directory of an export to S3.\n" +
			"If any row is rejected, the others are still written, and the command fails.",
		Example: "  henge import movies movies.json --key year --sort title\n  henge import weather more.csv.gz\n  henge import orders AWSDynamoDB/ --key customer --sort placed",
		Args:    takes(2, 2),
		RunE: connected(flags, func(c *call, args []string) error {
			options.Keyspace, options.Table, options.FileName, options.Consistency = c.Keyspace, args[0], args[1], c.Consistency()
			return runImport(c, options)
		}),
	}
	cmd.Flags().StringSliceVar(&options.Key, "key", nil, "for a new table, the `columns` that choose a row's partition")
	cmd.Flags().StringSliceVar(&options.Sort, "sort", nil, "for a new table, the `columns` that order a partition's rows")
	cmd.Flags().Var((*tabledef.ModeFlag)(&options.Mode), "mode", "for a new table, ordered or tunable (default a typed file's, ordered for DynamoDB's items, or the keyspace's)")
	cmd.Flags().StringVar((*string)(&options.Format), "format", "", "csv, tsv, json, jsonl, typed or dynamodb (default by the file's name or content)")
	cmd.Flags().BoolVar(&options.LastWins, "last-wins", false, "of the rows that share a key, keep the last, where the later ones would be rejected")
	cmd.Flags().BoolVar(&options.Trim, "trim", false, "remove the spaces around unquoted CSV and TSV cells")
	cmd.Flags().BoolVar(&options.NoQuotes, "no-quotes", false, "take quotes in CSV and TSV as ordinary characters")
	return cmd
}

func importNamed(c *call, db importer.Database, options importer.Options) (importer.Result, error) {
	if options.FileName == "-" {
		return importer.Run(c.ctx, db, c.in, options)
	}
	file, err := os.Open(options.FileName)
	if err != nil {
		return importer.Result{}, err
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.IsDir() {
		return importer.RunExport(c.ctx, db, options.FileName, options)
	}
	return importer.Run(c.ctx, db, file, options)
}

func runImport(c *call, options importer.Options) error {
	// Piping the rejections into head must not cut the import short.
	signal.Ignore(syscall.SIGPIPE)
	display := &importDisplay{out: c.errOut}
	options.OnNote = func(note string) { display.note("%s", note) }
	options.OnRejection = func(at rowfile.Position, cause error) { display.println(fmt.Sprintf("%s: %v", at, cause)) }
	if terminal.Is(c.errOut) {
		options.OnProgress = display.progress
	}
	result, err := importNamed(c, c.paced(display.note), options)
	display.clear()
	if err != nil && result == (importer.Result{}) {
		return err
	}

	err = cmp.Or(err, reportImport(c, options.Table, result))
	for _, index := range result.Created.GetIndexes() {
		if err == nil {
			err = awaitRestored(c, options.Table, index)
		}
	}
	if err == nil && result.Rejected > 0 {
		err = fmt.Errorf("rejected %s", countRows(result.Rejected))
		if result.Duplicates > 0 {
			err = fmt.Errorf("%w, %s for a duplicate key; choose a key that tells the rows apart, or pass --last-wins", err, humanize.Comma(result.Duplicates))
		}
	}
	return err
}

// awaitRestored says on standard error how an index was built, so that the results stay those of any import.
func awaitRestored(c *call, table string, index *hengev1.Index) error {
	_, summary, err := c.awaitBuilt(table, index)
	if err == nil {
		c.note("%s", summary)
	}
	return err
}

func reportImport(c *call, table string, result importer.Result) error {
	if c.JSON {
		return c.printJSON(map[string]any{
			"table": table, "created": result.Created != nil,
			"written": result.Written, "replaced": result.Replaced, "rejected": result.Rejected,
		})
	}
	var lines [][]string
	if result.Created != nil {
		var columns []string
		for _, column := range result.Created.GetColumns() {
			columns = append(columns, column.GetName()+":"+column.GetType())
		}
		lines = sentence("created table %s (%s)", table, strings.Join(columns, ", "))
	}
	wrote := fmt.Sprintf("wrote %s to %s", countRows(result.Written), table)
	if result.Replaced > 0 {
		wrote += fmt.Sprintf(", of which %s replaced an earlier row of the file", humanize.Comma(result.Replaced))
	}
	return terminal.WriteGrid(c.out, append(lines, []string{wrote}))
}

// importDisplay keeps a progress bar and lines of text out of each other's way.
type importDisplay struct {
	// mu is for a note from one of the puts in flight.
	mu    sync.Mutex
	out   io.Writer
	stage importer.Stage
	bar   *progressbar.ProgressBar
}

func (d *importDisplay) progress(stage importer.Stage, done, total int64) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if stage != d.stage {
		d.clear()
		d.stage = stage
		d.bar = progressbar.NewOptions64(cmp.Or(total, 1),
			progressbar.OptionSetWriter(d.out),
			progressbar.OptionSetDescription(string(stage)),
			progressbar.OptionShowBytes(true),
			progressbar.OptionThrottle(100*time.Millisecond),
			progressbar.OptionClearOnFinish(),
			// Else the spinner for a pipe, whose size is unknown, goes on drawing itself after its stage.
			progressbar.OptionSetSpinnerChangeInterval(0),
		)
	}
	// A bar that cannot be drawn is no reason to stop an import.
	_ = d.bar.Set64(done)
}

func (d *importDisplay) clear() {
	if d.bar != nil {
		_ = d.bar.Clear()
	}
}

func (d *importDisplay) note(format string, args ...any) {
	d.println("note: " + fmt.Sprintf(format, args...))
}

func (d *importDisplay) println(line string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.clear()
	fmt.Fprintln(d.out, terminal.Escape(line))
}
