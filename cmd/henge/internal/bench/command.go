// Package bench is `henge bench`.
package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/hengedb/henge/cmd/henge/internal/connection"
	"github.com/hengedb/henge/cmd/henge/internal/tabledef"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/quorum"
	"github.com/hengedb/henge/pkg/workload"
	"github.com/hengedb/henge/pkg/workload/scratch"
)

// Command returns `henge bench`.
func Command(flags *connection.Flags) *cobra.Command {
	var config workload.Config
	var mix, distribution string
	mode := hengev1.Mode_MODE_ORDERED
	cmd := &cobra.Command{
		Use:   "bench",
		Short: "Measure a cluster under a YCSB-style load",
		Long:  description(),
		Example: `  henge bench --workload write --duration 30s
  henge bench --workload b --mode tunable --rate 5000 --consistency one --json`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if config.Mix, err = workload.MixNamed(mix); err != nil {
				return err
			}
			config.Distribution = cmp.Or(workload.Distribution(strings.ToLower(distribution)), config.Mix.Keys)
			config.WeakReads = readsAreWeak(mode, flags.Consistency())
			if config.Mix.NeedsTransactions() && mode != hengev1.Mode_MODE_ORDERED {
				return fmt.Errorf("workload %s runs transactions, which need --mode ordered", config.Mix.Name)
			}
			if err := config.Check(); err != nil {
				return err
			}
			ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
			defer stop()
			ctx, report := flags.Observe(ctx, cmd.ErrOrStderr())
			defer report()
			return run(ctx, flags, mode, config, cmd.OutOrStdout(), cmd.ErrOrStderr())
		},
	}
	own := cmd.Flags()
	own.StringVar(&mix, "workload", "a", "the mix of operations, from the list above")
	own.Var((*tabledef.ModeFlag)(&mode), "mode", "the table's mode: ordered or tunable")
	own.StringVar(&distribution, "distribution", "", "how keys are chosen: uniform, zipfian, latest or single (default: the workload's)")
	own.Uint64Var(&config.Records, "records", 10_000, "how many keys to choose from; workloads that read load them first")
	own.IntVar(&config.RowBytes, "row-size", 1024, "bytes in each row")
	own.IntVar(&config.Concurrency, "concurrency", 64, "requests in flight")
	own.DurationVar(&config.Duration, "duration", 10*time.Second, "how long to run, after loading")
	own.Float64Var(&config.Rate, "rate", 0, "operations to offer each second, each timed from when it was due (default: no limit)")
	own.Uint64Var(&config.Seed, "seed", 1, "seed of the random choices")
	return cmd
}

// readsAreWeak reports whether a read at the level may miss a write acknowledged at it.
func readsAreWeak(mode hengev1.Mode, level hengev1.Consistency) bool {
	switch level {
	case hengev1.Consistency_CONSISTENCY_QUORUM, hengev1.Consistency_CONSISTENCY_EACH_QUORUM, hengev1.Consistency_CONSISTENCY_ALL, hengev1.Consistency_CONSISTENCY_SERIAL:
		return false
	default:
		// Even at LOCAL_QUORUM, the write may have gone through a gateway of another datacenter.
		return mode != hengev1.Mode_MODE_ORDERED || quorum.Single(level)
	}
}

func description() string {
	var text strings.Builder
	text.WriteString("Measure a cluster under a YCSB-style load, on a new table that is dropped afterwards.\n")
	text.WriteString("Every reply and every final count is checked, and any error makes the exit status non-zero.\n\nWorkloads:")
	for _, mix := range workload.Mixes {
		fmt.Fprintf(&text, "\n  %-12s %s; %s keys", mix.Name, mix, mix.Keys)
	}
	return text.String()
}

func run(ctx context.Context, flags *connection.Flags, mode hengev1.Mode, config workload.Config, out, progress io.Writer) (err error) {
	c, err := flags.Dial()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, c.Close()) }()
	table, err := scratch.Create(ctx, c, flags.Keyspace, mode, flags.Consistency(), config.Mix)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, table.Drop(ctx)) }()

	report := newReport(config, mode, flags.Consistency())
	if config.Mix.NeedsLoad() {
		fmt.Fprintf(progress, "Loading %d rows into %s\n", config.Records, table.Name())
		loaded, err := workload.Load(ctx, table, config)
		if err != nil {
			return fmt.Errorf("loading: %w", err)
		}
		report.Load = &loaded
	}
	fmt.Fprintf(progress, "Running on %s for %s\n", table.Name(), config.Duration)
	if report.Run, err = workload.Run(ctx, table, config); err != nil {
		return err
	}

	if flags.JSON {
		err = report.writeJSON(out)
	} else {
		err = report.writeText(out)
	}
	if failed := report.Run.Failed(); err == nil && failed > 0 {
		return fmt.Errorf("%d operations failed; the report gives the reasons", failed)
	}
	return err
}
