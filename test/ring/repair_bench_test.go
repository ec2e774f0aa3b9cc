package ring_test

import (
	"flag"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
	"github.com/hengedb/henge/services/storage"
	"github.com/hengedb/henge/test/cluster"
)

// These run once, at full size, on real disks and with every time and rate at its default.

var fullRows = flag.Int("rows", 1_000_000, "how many rows the repair benchmarks write")

const fullRowBytes = 1000

// bulk is a cluster with a table "t" whose partition key is p.
type bulk struct {
	*cluster.Cluster
	b      *testing.B
	client *client.Client
	dirs   map[string]string
}

func startBulk(b *testing.B, mode hengev1.Mode, hintBytes int64) *bulk {
	k := &bulk{b: b, dirs: map[string]string{}}
	k.Cluster = cluster.Start(b, cluster.Options{HintBytes: hintBytes, Storage: func(config *storage.Config) {
		if k.dirs[config.Name] == "" {
			k.dirs[config.Name] = b.TempDir()
		}
		config.FS, config.Dir = vfs.Default, k.dirs[config.Name]
	}})
	k.client = k.Client()
	table := &hengev1.Table{Name: "t", Mode: mode, Open: true, Columns: declare("p int"), PartitionKey: []string{"p"}}
	_, err := k.client.Schema().CreateTable(b.Context(), &hengev1.CreateTableRequest{Table: table})
	require.NoError(b, err)
	return k
}

// write puts the rows from one number up to another, or deletes them.
func (k *bulk) write(from, to int, deleting bool) {
	noise := incompressible(8 << 20)
	for from < to {
		request := &hengev1.BatchWriteRequest{}
		for ; from < to && len(request.Writes) < 1000; from++ {
			row := columns{"p": number(from)}
			if deleting {
				request.Writes = append(request.Writes, deleteOf(row))
			} else {
				request.Writes = append(request.Writes, putOf(with(row, "v", client.Blob(noise[from%8000*fullRowBytes:][:fullRowBytes]))))
			}
		}
		failures, err := k.client.BatchWrite(k.b.Context(), request)
		require.NoError(k.b, err)
		require.Empty(k.b, failures)
	}
}

func (k *bulk) missed(write func()) {
	k.Nodes[2].Stop()
	write()
	require.NoError(k.b, k.Nodes[2].Start())
}

// awaitPass adds a repair service, and returns once it has been over every range.
func (k *bulk) awaitPass(patience time.Duration) {
	k.AddRepairer(nil)
	require.Eventually(k.b, func() bool {
		status, err := k.client.Status(k.b.Context())
		return err == nil && allRepaired(status)
	}, patience, time.Second)
}

func (k *bulk) megabytes() (total float64) {
	for _, dir := range k.dirs {
		// It fails if a file goes while it looks, but has counted the rest.
		output, _ := exec.CommandContext(k.b.Context(), "du", "-sk", dir).Output()
		size, err := strconv.Atoi(strings.Fields(string(output))[0])
		require.NoError(k.b, err)
		total += float64(size) * 1024 / 1e6
	}
	return total
}

func BenchmarkRepairOfMissedWrites(b *testing.B) {
	k, half := startBulk(b, hengev1.Mode_MODE_TUNABLE, hintsOff), *fullRows/20
	k.write(0, half, false)
	k.missed(func() {
		k.write(0, half, true)
		k.write(half, 2*half, false)
	})
	b.ResetTimer()
	k.awaitPass(20 * time.Minute)
	b.StopTimer()
	require.True(b, converged(b, k.Cluster, "t"))
	b.ReportMetric(float64(k.Count("repair", rowsMended)), "rows-mended")
}

func BenchmarkRepairOfTenRows(b *testing.B) {
	k := startBulk(b, hengev1.Mode_MODE_TUNABLE, hintsOff)
	k.write(0, *fullRows, false)
	k.missed(func() { k.write(0, 10, false) })
	b.ResetTimer()
	k.awaitPass(20 * time.Minute)
	moved := float64(k.Count("repair", bytesMoved))
	b.ReportMetric(float64(k.Count("repair", rowsMended)), "rows-mended")
	b.ReportMetric(moved, "bytes-moved")
	b.ReportMetric(100*moved/float64(*fullRows*fullRowBytes), "%-of-data")
}

func BenchmarkSpaceAfterDeletes(b *testing.B) {
	for name, mode := range map[string]hengev1.Mode{"tunable": hengev1.Mode_MODE_TUNABLE, "ordered": hengev1.Mode_MODE_ORDERED} {
		b.Run(name, func(b *testing.B) {
			k := startBulk(b, mode, 0)
			k.AddRepairer(nil)
			k.write(0, *fullRows, false)
			full := k.megabytes()
			k.write(0, *fullRows, true)

			b.ResetTimer()
			// A tunable table's space is not back for good until its tombstones have gone.
			for k.megabytes() > full/10 || mode == hengev1.Mode_MODE_TUNABLE && k.Count("repair", "henge.repair.rows_purged") < int64(*fullRows) {
				require.Less(b, b.Elapsed(), 30*time.Minute, "%.0f MB of %.0f are left", k.megabytes(), full)
				time.Sleep(5 * time.Second)
			}
			b.ReportMetric(full, "MB-before")
			b.ReportMetric(k.megabytes(), "MB-after")
		})
	}
}
