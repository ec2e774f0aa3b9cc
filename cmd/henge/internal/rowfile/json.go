package rowfile

import (
	"bytes"
	"io"
	"iter"
)

// Document is the JSON text of one row. Its syntax has not been checked.
type Document struct {
	Position
	// JSON is valid until the next document is read.
	JSON []byte
	Err  error
}

// StartsLikeJSON reports whether a file's first character, blanks aside, opens an array or object.
func StartsLikeJSON(file io.Reader) bool {
	t := newText(file)
	t.skipBlanks()
	return t.current == '[' || t.current == '{'
}

// Documents reads a JSON array, JSON Lines, or indented objects one after another.
func Documents(file io.Reader) iter.Seq2[Document, error] {
	return func(yield func(Document, error) bool) {
		r := &documentReader{text: newText(file), emit: func(d Document) bool { return yield(d, nil) }}
		if err := r.read(); err != nil {
			yield(Document{}, err)
		}
	}
}

type documentReader struct {
	*text
	record buffer
	emit   func(Document) bool
	// stopped is set once emit wants no more of an array.
	stopped bool
}

func (r *documentReader) read() error {
	switch r.skipBlanks(); r.current {
	case '[':
		return r.readArray()
	case '{', end:
		return r.readObjects()
	default:
		start := r.line
		r.takeLine()
		return r.broken("line %d: a JSON file starts with [ or {, but this one starts with %.40q", start, r.record.bytes)
	}
}

// readObjects cuts JSON Lines at line ends, so that one broken line spoils no other.
func (r *documentReader) readObjects() error {
	following, _ := r.in.Peek(16)
	following = bytes.TrimLeft(following, " \t")
	indented := len(following) > 0 && (following[0] == '\n' || following[0] == '\r')

	for ; r.current != end; r.skipBlanks() {
		start := Position{Line: r.line}
		if !indented || r.current != '{' {
			r.takeLine()
		} else if err := r.takeValue(); err != nil {
			return err
		}
		if r.err != nil || !r.emit(r.document(start)) {
			break
		}
	}
	return r.err
}

func (r *documentReader) readArray() error {
	if err := r.readElements(); err != nil || r.stopped {
		return err
	}
	if r.skipBlanks(); r.current != end {
		r.takeLine()
		return r.broken("line %d: the JSON array is followed by %.40q", r.line, r.record.bytes)
	}
	return r.err
}

// readElements reads from an array's opening bracket to just after its closing one.
func (r *documentReader) readElements() error {
	r.advance()
	r.skipBlanks()
	for item := int64(1); r.current != ']'; item++ {
		start := Position{Line: r.line, Item: item}
		if r.current == end {
			return r.broken("line %d: the file ends before its JSON array does; it may be cut short", r.line)
		}
		if err := r.takeValue(); err != nil {
			return err
		}
		if r.stopped = !r.emit(r.document(start)); r.stopped {
			return nil
		}
		switch r.skipBlanks(); r.current {
		case ',':
			r.advance()
			r.skipBlanks()
		case ']', end:
		default:
			r.takeLine()
			return r.broken("line %d: expected a comma or ] after item %d of the JSON array, not %.40q", r.line, item, r.record.bytes)
		}
	}
	r.advance()
	return nil
}

func (r *documentReader) document(start Position) Document {
	if r.record.overflow {
		return Document{Position: start, Err: ErrTooLarge}
	}
	return Document{Position: start, JSON: r.record.bytes}
}

func (r *documentReader) takeLine() {
	for r.record.reset(r.text); !r.atLineEnd(); {
		r.record.take(r.text)
	}
}

// takeValue takes up to the bracket that closes an object or array, or the comma after a scalar.
func (r *documentReader) takeValue() error {
	r.record.reset(r.text)
	start := r.line
	for depth := 0; ; {
		switch r.current {
		case end:
			return r.broken("line %d: the JSON value that starts here never ends; the file may be cut short", start)
		case '"':
			if err := r.takeString(); err != nil {
				return err
			}
			continue
		case '{', '[':
			depth++
		case ',':
			if depth == 0 {
				return nil
			}
		case '}', ']':
			if depth--; depth == 0 {
				r.record.take(r.text)
			}
			if depth <= 0 {
				return nil
			}
		}
		r.record.take(r.text)
	}
}

func (r *documentReader) takeString() error {
	for r.record.take(r.text); r.current != '"'; r.record.take(r.text) {
		if r.current == '\\' {
			r.record.take(r.text)
		}
		if r.atLineEnd() {
			return r.broken("line %d: a JSON string is not closed by the end of its line", r.line)
		}
	}
	r.record.take(r.text)
	return nil
}
