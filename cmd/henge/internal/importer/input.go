package importer

import (
	"context"
	"fmt"
	"io"
	"os"
)

// input is a file that can be read more than once.
type input struct {
	ctx        context.Context
	content    *io.SectionReader
	copy       *os.File
	onProgress func(Stage, int64, int64)
}

type seekable interface {
	io.ReaderAt
	io.Seeker
}

func openInput(ctx context.Context, file io.Reader, onProgress func(Stage, int64, int64)) (*input, error) {
	in := &input{ctx: ctx, content: remainder(file), onProgress: onProgress}
	if in.content != nil {
		return in, nil
	}

	var err error
	if in.copy, err = os.CreateTemp("", "henge-import-"); err != nil {
		return nil, err
	}
	// The open file outlives its name, so nothing is left behind however the process ends.
	os.Remove(in.copy.Name())
	// A read from a terminal or an idle pipe cannot be interrupted, so it is left behind instead.
	copied := make(chan error, 1)
	go func() {
		size, err := io.Copy(in.copy, file)
		in.content = io.NewSectionReader(in.copy, 0, size)
		copied <- err
	}()
	select {
	case err = <-copied:
	case <-ctx.Done():
		err = ctx.Err()
	}
	if err != nil {
		in.close()
		return nil, fmt.Errorf("copying the input to a temporary file: %w", err)
	}
	return in, nil
}

// remainder returns the unread part of a file, or nil for a pipe or the like.
func remainder(file io.Reader) *io.SectionReader {
	if f, ok := file.(*os.File); ok {
		if info, err := f.Stat(); err != nil || !info.Mode().IsRegular() {
			return nil
		}
	}
	f, ok := file.(seekable)
	if !ok {
		return nil
	}
	start, err := f.Seek(0, io.SeekCurrent)
	if err != nil {
		return nil
	}
	size, err := f.Seek(0, io.SeekEnd)
	if err != nil {
		return nil
	}
	return io.NewSectionReader(f, start, size-start)
}

func (in *input) close() {
	if in.copy != nil {
		in.copy.Close()
	}
}

// peek reads from the start, without reporting progress.
func (in *input) peek() io.Reader { return in.read("") }

// read reads from the start, until the context ends.
func (in *input) read(stage Stage) io.Reader {
	return &reading{input: in, stage: stage}
}

type reading struct {
	*input
	stage Stage
	done  int64
}

func (r *reading) Read(p []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := r.content.ReadAt(p, r.done)
	r.done += int64(n)
	if r.stage != "" && r.onProgress != nil {
		r.onProgress(r.stage, r.done, r.content.Size())
	}
	return n, err
}
