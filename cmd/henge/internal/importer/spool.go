package importer

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/hengedb/henge/cmd/henge/internal/scratch"
)

const spoolChunk = 1 << 20

// spool lets a pipe be read again. It copies no further than has been asked for, so a pipe that is
// refused early does not fill the disk first.
type spool struct {
	ctx  context.Context
	pipe io.Reader
	file *scratch.File
	size int64
	// ended is why there is no more to copy: io.EOF, or a failure.
	ended error
}

func newSpool(ctx context.Context, pipe io.Reader) (*spool, error) {
	file, err := scratch.New()
	if err != nil {
		return nil, err
	}
	return &spool{ctx: ctx, pipe: pipe, file: file}, nil
}

// Size is -1 until the pipe has ended.
func (s *spool) Size() int64 {
	if s.ended == nil {
		return -1
	}
	return s.size
}

func (s *spool) ReadAt(p []byte, offset int64) (int, error) {
	for s.ended == nil && s.size < offset+int64(len(p)) {
		s.copyChunk()
	}
	if s.ended != nil && !errors.Is(s.ended, io.EOF) {
		return 0, fmt.Errorf("copying the input to a temporary file: %w", s.ended)
	}
	return s.file.ReadAt(p, offset)
}

func (s *spool) copyChunk() {
	// A read from a terminal or an idle pipe cannot be interrupted, so it is left behind instead.
	var size int64
	copied := make(chan error, 1)
	go func() {
		var err error
		size, err = io.CopyN(s.file, s.pipe, spoolChunk)
		copied <- err
	}()
	select {
	case s.ended = <-copied:
		s.size += size
	case <-s.ctx.Done():
		s.ended = s.ctx.Err()
	}
}
