// Command bench measures Henge against its targets, some of them beside a three-member etcd or dynalite, on this
// machine and in one run.
// docs/performance.md gives the method. It reads /proc, so it needs Linux.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"net/netip"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"
)

type settings struct {
	henge, dynalite, dir, out  string
	parts                      []string
	host                       netip.Addr
	rounds, concurrency, pairs int
	queries                    int
	rows                       uint64
	window, turn               time.Duration
	rest, warmUp, duration     time.Duration
}

func main() {
	s := settings{parts: allParts}
	flag.Func("parts", "what to measure, separated by commas (default "+strings.Join(allParts, ",")+")", s.setParts)
	flag.StringVar(&s.henge, "henge", "build/henge", "the binary to measure")
	flag.StringVar(&s.dynalite, "dynalite", "build/dynalite/node_modules/dynalite/cli.js", "for dynamodb: the program to compare with, which make dynalite installs")
	flag.StringVar(&s.dir, "dir", "build", "where to keep data while running; not a RAM disk, on which fsync is free")
	flag.StringVar(&s.out, "out", "build/bench.json", "where to write the ratios")
	flag.TextVar(&s.host, "host", netip.MustParseAddr("127.0.0.20"), "the loopback address that every server binds")
	flag.IntVar(&s.rounds, "rounds", 5, "how many times to take each measurement")
	flag.IntVar(&s.concurrency, "concurrency", 64, "requests in flight")
	flag.DurationVar(&s.rest, "rest", 2*time.Second, "how long a new cluster rests before its memory is read")
	flag.DurationVar(&s.warmUp, "warm-up", time.Second, "how long to run before measuring")
	flag.DurationVar(&s.duration, "duration", 4*time.Second, "how long each measurement lasts")
	flag.DurationVar(&s.window, "window", 30*time.Second, "for capacity: how long a table's rate is watched")
	flag.IntVar(&s.pairs, "pairs", 60, "where sides take turns: how many each has")
	flag.DurationVar(&s.turn, "turn", 300*time.Millisecond, "where sides take turns: how long one lasts")
	flag.IntVar(&s.queries, "queries", 10_000, "for index: how many strong queries must see their write")
	flag.Uint64Var(&s.rows, "rows", 1_000_000, "for backfill and backup: the rows of the larger table; the smaller has a tenth")
	member := flag.Int(memberFlag, -1, "run as this etcd member; the program starts these itself")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	var err error
	switch {
	case !s.host.IsLoopback():
		err = errors.New("-host must be a loopback address")
	case s.rounds < 1 || s.pairs < 1 || s.queries < 1 || s.rows < backfillFactor:
		err = errors.New("-rounds, -pairs and -queries must be at least 1, and -rows at least 10")
	case s.duration <= 0 || s.window <= 0 || s.turn <= 0:
		err = errors.New("-duration, -window and -turn must be above zero")
	case *member >= 0:
		err = runMember(ctx, s, *member)
	default:
		err = compare(ctx, s)
	}
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func (s *settings) setParts(list string) error {
	s.parts = strings.Split(list, ",")
	for _, part := range s.parts {
		if !slices.Contains(allParts, part) {
			return fmt.Errorf("there is no part %q", part)
		}
	}
	return nil
}

func compare(ctx context.Context, s settings) error {
	trials, targets := plan()
	trials = slices.DeleteFunc(trials, func(t *trial) bool {
		return !slices.ContainsFunc(t.parts, func(part string) bool { return slices.Contains(s.parts, part) })
	})
	if err := os.MkdirAll(s.dir, 0o750); err != nil {
		return err
	}
	order := slices.Clone(trials)
	for round := range s.rounds {
		for _, t := range order {
			if t.once && round > 0 {
				continue
			}
			if err := t.run(ctx, s); err != nil {
				return fmt.Errorf("%s: %w", t, err)
			}
			first := t.rounds[round][0]
			if t.once {
				first.value = t.series(first.figure).median()
			}
			fmt.Fprintf(os.Stderr, "round %d of %d: %s: %.*f %s\n", round+1, s.rounds, t, first.figure.decimals, first.value, first.figure.name)
		}
		// So no trial always runs before the one that it is compared with.
		slices.Reverse(order)
	}

	measured := slices.DeleteFunc(targets(), func(t target) bool { return len(t.rounds) == 0 })
	if err := writeReport(os.Stdout, s, trials, measured); err != nil {
		return err
	}
	return saveRatios(s.out, measured)
}
