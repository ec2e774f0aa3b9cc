// Command bench compares Henge's writes with those of a three-member etcd, on this machine and in
// one run. docs/performance.md gives the method. It reads /proc, so it needs Linux.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"net/netip"
	"os"
	"os/signal"
	"syscall"
	"time"
)

type settings struct {
	henge, dir, out        string
	host                   netip.Addr
	rounds, concurrency    int
	idle, warmUp, duration time.Duration
}

func main() {
	var s settings
	flag.StringVar(&s.henge, "henge", "build/henge", "the binary to measure")
	flag.StringVar(&s.dir, "dir", "build", "where to keep data while running; not a RAM disk, on which fsync is free")
	flag.StringVar(&s.out, "out", "build/bench.json", "where to write the ratios")
	flag.TextVar(&s.host, "host", netip.MustParseAddr("127.0.0.20"), "the loopback address that every server binds")
	flag.IntVar(&s.rounds, "rounds", 5, "how many times to measure each system")
	flag.IntVar(&s.concurrency, "concurrency", 64, "writes in flight")
	flag.DurationVar(&s.idle, "idle", 2*time.Second, "how long a new cluster rests before its memory is read")
	flag.DurationVar(&s.warmUp, "warm-up", 2*time.Second, "how long to write before measuring")
	flag.DurationVar(&s.duration, "duration", 10*time.Second, "how long each measurement lasts")
	member := flag.Int(memberFlag, -1, "run as this etcd member; the program starts these itself")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	var err error
	switch {
	case !s.host.IsLoopback():
		err = errors.New("-host must be a loopback address")
	case s.rounds < 1:
		err = errors.New("-rounds must be at least 1")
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

func compare(ctx context.Context, s settings) error {
	one := &system{name: "henge up", start: startHenge()}
	several := &system{name: "henge up --processes", start: startHenge("--processes")}
	etcd := &system{name: "etcd, 3 members", start: startEtcd}
	systems := []*system{one, several, etcd}

	if err := os.MkdirAll(s.dir, 0o750); err != nil {
		return err
	}
	for round := range s.rounds {
		// The order rotates, so that no system always follows the same one.
		for turn := range systems {
			system := systems[(round+turn)%len(systems)]
			sample, err := system.measure(ctx, s)
			if err != nil {
				return fmt.Errorf("%s: %w", system.name, err)
			}
			system.samples = append(system.samples, sample)
			fmt.Fprintf(os.Stderr, "round %d of %d: %-22s %6.0f writes/s\n", round+1, s.rounds, system.name, sample.perSecond)
		}
	}

	ratios := compareWithTargets(one, several, etcd)
	if err := writeReport(os.Stdout, s, systems, ratios); err != nil {
		return err
	}
	return saveRatios(s.out, ratios)
}
