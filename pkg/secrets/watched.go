package secrets

import (
	"crypto/sha256"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
)

// watched is what was last read without fault from some files that belong together.
type watched[T any] struct {
	atomic.Pointer[T]
	paths []string
	read  func() (*T, error)

	mu sync.Mutex
	// digest is of the files as they were before that reading. Times and sizes would miss a quick change.
	digest    string
	complaint string
}

func watch[T any](read func() (*T, error), paths ...string) (*watched[T], error) {
	w := &watched[T]{paths: paths, read: read}
	_, err := w.load()
	return w, err
}

func (w *watched[T]) load() (changed bool, _ error) {
	hash := sha256.New()
	for _, path := range w.paths {
		text, _ := readText(path) // Reading it again tells why.
		hash.Write(append(text, 0))
	}
	digest := string(hash.Sum(nil))
	if digest == w.digest {
		return false, nil
	}
	next, err := w.read()
	if err != nil {
		return false, err
	}
	w.digest = digest
	w.Store(next)
	return true, nil
}

// reload keeps what it has if the files are half-written or do not match, and warns once of each fault.
func (w *watched[T]) reload(log *slog.Logger) {
	w.mu.Lock()
	defer w.mu.Unlock()
	changed, err := w.load()
	switch {
	case err == nil:
		if w.complaint = ""; changed {
			log.Info("reloaded secrets", "files", strings.Join(w.paths, ","))
		}
	case err.Error() != w.complaint:
		w.complaint = err.Error()
		log.Warn("changed secrets cannot be used, so those before them still are", "error", err)
	}
}
