package engine

import (
	"context"
	"errors"
	"strconv"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/objstorage/objstorageprovider"
	"github.com/cockroachdb/pebble/v2/sstable"
	"github.com/cockroachdb/pebble/v2/vfs"
)

// StagingDir is beside the database, and holds the files of Stages. Nothing in it outlives the process.
const StagingDir = "incoming"

// Stage gathers any number of changes in a file, to be made atomically. One goroutine uses it at a
// time, and must Discard it in the end.
type Stage struct {
	engine *Engine
	path   string
	// writer is nil once the file is closed.
	writer *sstable.Writer
}

// Stage returns an empty stage.
func (e *Engine) Stage() (*Stage, error) {
	disk := e.options.FS
	path := disk.PathJoin(e.staging, strconv.FormatUint(e.stages.Add(1), 10)+".sst")
	file, err := disk.Create(path, vfs.WriteCategoryUnspecified)
	if err != nil {
		return nil, err
	}
	options := e.options.MakeWriterOptions(0, e.options.FormatMajorVersion.MaxTableFormat())
	return &Stage{e, path, sstable.NewWriter(objstorageprovider.NewFileWritable(file), options)}, nil
}

// Set adds a key, which must be greater than the last.
func (s *Stage) Set(key, stored []byte) error { return s.writer.Set(key, stored) }

// Clear deletes what the database holds from start up to end, but not the stage's own keys. The
// spans must come in order.
func (s *Stage) Clear(start, end []byte) error { return s.writer.DeleteRange(start, end) }

// Install makes the changes, durably.
func (s *Stage) Install() error {
	writer := s.writer
	s.writer = nil
	if err := writer.Close(); err != nil {
		return err
	}
	return s.engine.use(func(db *pebble.DB) error { return db.Ingest(context.Background(), []string{s.path}) })
}

// Discard removes the file. If that fails, the next start does.
func (s *Stage) Discard() {
	if s.writer != nil {
		_ = s.writer.Close()
	}
	_ = s.engine.options.FS.Remove(s.path)
}

func (e *Engine) clearStaging() error {
	return errors.Join(e.options.FS.RemoveAll(e.staging), e.options.FS.MkdirAll(e.staging, 0o700))
}
