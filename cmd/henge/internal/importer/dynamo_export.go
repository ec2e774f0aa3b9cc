package importer

import (
	"context"
	"fmt"
	"io"
	"iter"
	"os"

	"github.com/hengedb/henge/cmd/henge/internal/rowfile"
	"github.com/hengedb/henge/cmd/henge/internal/s3export"
)

// exportFiles reads the data files of an export as one, with only one of them open at a time.
type exportFiles struct {
	ctx        context.Context
	files      []s3export.DataFile
	onProgress func(Stage, int64, int64)
}

func (e *exportFiles) documents(stage Stage) iter.Seq2[rowfile.Document, error] {
	return func(yield func(rowfile.Document, error) bool) {
		var before, total int64
		for _, file := range e.files {
			total += file.Bytes
		}
		progress := func(stage Stage, done, _ int64) {
			if e.onProgress != nil {
				e.onProgress(stage, before+done, total)
			}
		}
		for _, file := range e.files {
			for document, err := range e.read(file, stage, progress) {
				if document.File = file.Name; err != nil {
					yield(document, fmt.Errorf("%s: %w", file.Name, err))
					return
				}
				if !yield(document, nil) {
					return
				}
			}
			before += file.Bytes
		}
	}
}

// read ends with an error if the file does not have the items that the manifest counts.
func (e *exportFiles) read(file s3export.DataFile, stage Stage, progress func(Stage, int64, int64)) iter.Seq2[rowfile.Document, error] {
	return func(yield func(rowfile.Document, error) bool) {
		opened, err := os.Open(file.Path)
		if err != nil {
			yield(rowfile.Document{}, err)
			return
		}
		defer opened.Close()
		in := &input{ctx: e.ctx, content: io.NewSectionReader(opened, 0, file.Bytes), onProgress: progress}
		var items int64
		for document, err := range rowfile.Documents(in.read(stage)) {
			if items++; !yield(document, err) || err != nil {
				return
			}
		}
		if items != file.Items {
			yield(rowfile.Document{}, fmt.Errorf("the manifest counts %d items, but the file has %d; download it again", file.Items, items))
		}
	}
}
