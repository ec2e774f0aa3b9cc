package changes

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/hengedb/henge/pkg/durable"
	"github.com/hengedb/henge/pkg/limits"
)

// saveInterval keeps a busy stream from waiting on the disk.
const saveInterval = 100 * time.Millisecond

// Bookmark keeps a cursor in a file. That is replaced whole, and is never ahead of the output, even after a loss of power.
type Bookmark struct {
	path string
	// output is nil unless the changes go to a file on a disk.
	output *os.File

	mu      sync.Mutex
	saved   time.Time
	pending string
	timer   *time.Timer
	failure error
}

// OpenBookmark also returns the cursor in the file, which is empty if there is none yet.
func OpenBookmark(path string, output io.Writer) (b *Bookmark, cursor string, _ error) {
	b = &Bookmark{path: path}
	if file, isFile := output.(*os.File); isFile {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			b.output = file
		}
	}
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return b, "", nil
	case err != nil:
		return nil, "", err
	case !info.Mode().IsRegular() || info.Size() > limits.RequestBytes:
		return nil, "", fmt.Errorf("%s does not hold a cursor; name a new file", path)
	}
	text, err := os.ReadFile(path)
	if err == nil {
		b.path, err = filepath.EvalSymlinks(path)
	}
	return b, strings.TrimSpace(string(text)), err
}

// Move takes a cursor whose changes have all been written. It saves the first at once, and later ones soon.
func (b *Bookmark) Move(cursor string) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.pending = cursor
	if wait := saveInterval - time.Since(b.saved); wait <= 0 {
		b.save()
	} else if b.timer == nil {
		// The next call returns any failure.
		b.timer = time.AfterFunc(wait, func() { _ = b.Flush() })
	}
	return b.failure
}

// Flush saves the last cursor now.
func (b *Bookmark) Flush() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.save()
	return b.failure
}

func (b *Bookmark) save() {
	if b.timer != nil {
		b.timer.Stop()
	}
	if b.timer = nil; b.pending == "" || b.failure != nil {
		return
	}
	if err := b.replace(); err != nil {
		b.failure = fmt.Errorf("keeping the cursor in %s: %w", b.path, err)
	}
	b.pending, b.saved = "", time.Now()
}

func (b *Bookmark) replace() error {
	if b.output != nil {
		if err := b.output.Sync(); err != nil {
			return err
		}
	}
	return durable.WriteFile(b.path, []byte(b.pending+"\n"))
}
