package supervisor

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"strings"
)

// ErrorPrefix starts the line on which a program says why it is exiting.
const ErrorPrefix = "henge: "

const maxLine = 64 << 10

// relay forwards a child's standard error line by line, so that children's lines never mix.
type relay struct {
	name      string
	output    io.Writer
	partial   []byte
	lastWords string
}

// Write never fails: a child must not die because nobody reads its log.
func (r *relay) Write(data []byte) (int, error) {
	for piece := range bytes.Lines(data) {
		r.partial = append(r.partial, piece...)
		if bytes.HasSuffix(piece, []byte("\n")) || len(r.partial) >= maxLine {
			r.flush()
		}
	}
	return len(data), nil
}

// finish returns the reason that the child gave for exiting, or else its status.
func (r *relay) finish(status string) string {
	r.flush()
	return cmp.Or(r.lastWords, status)
}

func (r *relay) flush() {
	line := strings.TrimSuffix(string(r.partial), "\n")
	r.partial = r.partial[:0]
	switch {
	case line == "":
	case strings.HasPrefix(line, ErrorPrefix):
		r.lastWords = line[len(ErrorPrefix):]
	case strings.HasPrefix(line, "time="), strings.HasPrefix(line, "{"):
		// A log record names its instance already, and must stay parseable.
		fmt.Fprintln(r.output, line)
	default:
		fmt.Fprintf(r.output, "%s: %s\n", r.name, line)
	}
}
