//go:build linux

package stress

import (
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/prometheus/procfs"
	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/test/program"
)

const (
	gateway = "gateway-1"
	mib     = 1 << 20
)

// httpPorts has every process of a server.
var httpPorts = map[string]string{
	gateway: ":7402", "router-1": ":7411", "etcd-1": ":7421", "repair-1": ":7431", "metering-1": ":7441",
	"storage-1": ":7501", "storage-2": ":7511", "storage-3": ":7521",
}

// proc fails if the process has died.
func (s *server) proc(name string) procfs.Proc {
	text, err := os.ReadFile(filepath.Join(s.dataDir(), "run", name+".pid"))
	require.NoError(s.b, err, "%s has died", name)
	pid, err := strconv.Atoi(strings.TrimSpace(string(text)))
	require.NoError(s.b, err)
	proc, err := procfs.NewProc(pid)
	require.NoError(s.b, err)
	return proc
}

// procs returns those that hold the services, and fails if one has died.
func (s *server) procs() (all []procfs.Proc) {
	if !slices.Equal(s.layout, processes) {
		only, err := procfs.NewProc(s.process.Pid())
		require.NoError(s.b, err)
		return []procfs.Proc{only}
	}
	for name := range httpPorts {
		all = append(all, s.proc(name))
	}
	return all
}

func (s *server) page(name, path string) string {
	status, page := program.Get(s.host+httpPorts[name], path)
	require.Equal(s.b, http.StatusOK, status, "%s: %s", name, page)
	return page
}

func (s *server) metrics(name string) program.Metrics {
	return program.Scrape(s.b, s.host+httpPorts[name])
}

// usage is what a process holds, by the name of each figure.
func (s *server) usage(name string) map[string]float64 {
	s.page(name, "/debug/pprof/heap?gc=1")
	metrics := s.metrics(name)
	return map[string]float64{
		"live MiB": metrics.Sum("go_memstats_heap_alloc_bytes") / mib, "resident MiB": metrics.Sum("process_resident_memory_bytes") / mib,
		"goroutines": metrics.Sum("go_goroutines"), "open files": metrics.Sum("process_open_fds"), "disk MiB": sizeOf(filepath.Join(s.dataDir(), name)) / mib,
	}
}

func sizeOf(dir string) (bytes float64) {
	// Files come and go meanwhile.
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil {
			if info, err := entry.Info(); err == nil {
				bytes += float64(info.Size())
			}
		}
		return nil
	})
	return bytes
}

// cpuSeconds is of all the processes.
func (s *server) cpuSeconds() (total float64) {
	for name := range httpPorts {
		stat, err := s.proc(name).Stat()
		require.NoError(s.b, err)
		total += stat.CPUTime()
	}
	return total
}

// reportPeak requires every process to be alive, and reports the most memory that any has had.
func (s *server) reportPeak(b *testing.B) {
	var peak uint64
	for _, proc := range s.procs() {
		status, err := proc.NewStatus()
		require.NoError(s.b, err)
		peak = max(peak, status.VmHWM)
	}
	b.ReportMetric(float64(peak)/mib, "peak-MiB")
	b.ReportMetric(0, "ns/op")
}
