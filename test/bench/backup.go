package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/prometheus/procfs"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/workload"
)

const backedUpRowBytes = 256

// copying is the figures of one command.
type copying struct {
	ratio, memoryRatio, heapPerRow figure
	seconds, memory, heap          [2]figure
}

func copyingBy(command string) copying {
	return copying{
		ratio: figure{command + ": time per row, larger / smaller", 2}, memoryRatio: figure{command + ": its peak memory, larger / smaller", 2},
		heapPerRow: figure{command + ": servers' heap growth, bytes per added row", 1},
		seconds:    [2]figure{{command + ": smaller, s", 2}, {command + ": larger, s", 2}},
		memory:     [2]figure{{command + ": smaller, peak MB", 0}, {command + ": larger, peak MB", 0}},
		heap:       [2]figure{{command + ": smaller, servers' heap growth, MB", 1}, {command + ": larger, servers' heap growth, MB", 1}},
	}
}

var backingUp, restoring = copyingBy("backup"), copyingBy("restore")

// measureBackup backs up and restores a smaller table and a larger one, in turn.
func measureBackup(mode hengev1.Mode) measurement {
	return func(ctx context.Context, s settings, c *cluster) (readings []reading, _ error) {
		rows := [2]uint64{s.rows / backfillFactor, s.rows}
		var names [2]string
		for side := range names {
			table, err := newTable(ctx, c.henge, mode)
			if err != nil {
				return nil, err
			}
			names[side] = table.Name()
			config := workload.Config{Mix: workload.WriteOnly, Records: rows[side], RowBytes: backedUpRowBytes, Concurrency: 256, Duration: buildTime}
			if _, err := workload.Load(ctx, table, config); err != nil {
				return nil, err
			}
		}
		dir, err := os.MkdirTemp(s.dir, "backups")
		if err != nil {
			return nil, err
		}
		defer os.RemoveAll(dir)

		for round := range min(s.rounds, mostBuildPairs) {
			for _, step := range []struct {
				copying
				args []string
			}{{backingUp, []string{"backup"}}, {restoring, []string{"restore", "--as", "restored"}}} {
				var seconds, peak, heap [2]float64
				for turn := range names {
					side := (round + turn) % len(names)
					command := exec.CommandContext(ctx, s.henge, slices.Concat(step.args, []string{fmt.Sprint(dir, "/", side), names[side], "--addr", s.host.String()})...)
					took, grown, err := c.watch(ctx, s, func(context.Context) (err error) {
						peak[side], err = runFor(command, rows[side])
						return err
					})
					if err == nil && step.copying == restoring {
						_, err = c.henge.Schema().DropTable(ctx, &hengev1.DropTableRequest{Table: "restored"})
					}
					if err != nil {
						return nil, err
					}
					seconds[side], heap[side] = took.Seconds(), grown.heap
					readings = append(readings, reading{step.seconds[side], seconds[side]}, reading{step.memory[side], peak[side]}, reading{step.heap[side], heap[side] * 1e-6})
				}
				readings = append(readings, reading{step.ratio, seconds[1] / seconds[0] / backfillFactor}, reading{step.memoryRatio, peak[1] / peak[0]},
					reading{step.heapPerRow, (heap[1] - heap[0]) / float64(rows[1]-rows[0])})
			}
		}
		return readings, nil
	}
}

// runFor requires a command to report that many rows, and returns its peak memory in MB. The figure that comes with its
// exit would be at least this program's own.
func runFor(command *exec.Cmd, rows uint64) (peak float64, _ error) {
	var output strings.Builder
	command.Stdout, command.Stderr = &output, &output
	if err := command.Start(); err != nil {
		return 0, err
	}
	process, err := procfs.NewProc(command.Process.Pid)
	for running := err == nil; running; time.Sleep(10 * time.Millisecond) {
		status, _ := process.NewStatus()
		peak, running = max(peak, float64(status.VmHWM)*1e-6), status.VmHWM > 0
	}
	if err = errors.Join(err, command.Wait()); err != nil || !strings.Contains(output.String(), " "+humanize.Comma(int64(rows))+" rows") {
		return 0, fmt.Errorf("%s printed %q: %w", command, &output, cmp.Or(err, errors.New("rows are missing")))
	}
	return peak, nil
}
