package chaos

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/hengedb/henge/test/chaos/history"
)

// serviceLog keeps the services' warnings, which faults make too many of to print.
type serviceLog struct {
	mu    sync.Mutex
	lines bytes.Buffer
}

func (l *serviceLog) Write(line []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.lines.Write(line)
}

// save writes the log, the faults and each workload's history, once the services have stopped.
func (r *run) save(dir string, log *serviceLog) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	err := os.WriteFile(filepath.Join(dir, "services.log"), log.lines.Bytes(), 0o644)
	if r.schedule != nil {
		err = errors.Join(err, saveLines(filepath.Join(dir, "faults.jsonl"), r.schedule.Events()))
	}
	for _, j := range r.jobs {
		ops := slices.SortedFunc(slices.Values(j.history.Ops()), func(a, b history.Op) int { return cmp.Compare(a.Call, b.Call) })
		err = errors.Join(err, saveLines(filepath.Join(dir, j.Name+".jsonl"), ops))
	}
	return err
}

func saveLines[T any](path string, items []T) error {
	var lines bytes.Buffer
	for _, item := range items {
		if err := json.NewEncoder(&lines).Encode(item); err != nil {
			return err
		}
	}
	return os.WriteFile(path, lines.Bytes(), 0o644)
}
