package importer

import (
	"context"
	"io"
	"os"
)

// input is a file that can be read more than once, and is unpacked each time if it is gzipped.
type input struct {
	ctx     context.Context
	content interface {
		io.ReaderAt
		Size() int64
	}
	onProgress func(Stage, int64, int64)
}

type seekable interface {
	io.ReaderAt
	io.Seeker
}

func openInput(ctx context.Context, file io.Reader, onProgress func(Stage, int64, int64)) (*input, error) {
	if content := remainder(file); content != nil {
		return &input{ctx: ctx, content: content, onProgress: onProgress}, nil
	}
	content, err := newSpool(ctx, file)
	return &input{ctx: ctx, content: content, onProgress: onProgress}, err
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
	if copied, ok := in.content.(*spool); ok {
		copied.file.Close()
	}
}

// peek reads from the start, without reporting progress.
func (in *input) peek() io.Reader { return in.read("") }

// read reads from the start, until the context ends.
func (in *input) read(stage Stage) io.Reader {
	stored := &reading{input: in, stage: stage}
	if gzipped(in.content) {
		return &unpacking{packed: stored}
	}
	return stored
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
