package rowfile

import (
	"io"
	"iter"
)

// Enveloped reads one or more JSON objects that each hold their rows in the array named field, as the
// pages of an API do. It gives every other field to other, whose error ends the reading.
func Enveloped(file io.Reader, field string, other func(name string, json []byte) error) iter.Seq2[Document, error] {
	return func(yield func(Document, error) bool) {
		r := &documentReader{text: newText(file), emit: func(d Document) bool { return yield(d, nil) }}
		var err error
		for r.skipBlanks(); r.current != end && err == nil; r.skipBlanks() {
			if err = r.readEnvelope(field, other); r.stopped {
				return
			}
		}
		if err == nil {
			err = r.err
		}
		if err != nil {
			yield(Document{}, err)
		}
	}
}

func (r *documentReader) readEnvelope(field string, other func(string, []byte) error) error {
	for opener := byte('{'); ; opener = ',' {
		name, err := r.takeName(opener)
		if err != nil {
			return err
		}
		if name == field && r.current == '[' {
			err = r.readElements()
		} else if err = r.takeValue(); err == nil {
			err = other(name, r.record.bytes)
		}
		if err != nil || r.stopped {
			return err
		}
		if r.skipBlanks(); r.current == '}' {
			r.advance()
			return nil
		}
	}
}

// takeName reads from the brace or comma before a field to the start of its value.
func (r *documentReader) takeName(opener byte) (string, error) {
	if err := r.skipPast(opener); err != nil {
		return "", err
	}
	if r.current == '}' && opener == ',' {
		return "", r.broken("line %d: the JSON object has a comma after its last field", r.line)
	}
	if r.current != '"' {
		return "", r.expected('"')
	}
	r.record.reset(r.text)
	if err := r.takeString(); err != nil {
		return "", err
	}
	name := string(r.record.bytes[1 : len(r.record.bytes)-1])
	r.skipBlanks()
	return name, r.skipPast(':')
}

func (r *documentReader) skipPast(mark byte) error {
	if r.current != int(mark) {
		return r.expected(mark)
	}
	r.advance()
	r.skipBlanks()
	return nil
}

func (r *documentReader) expected(mark byte) error {
	if r.current == end {
		return r.broken("line %d: the file ends before its JSON object does; it may be cut short", r.line)
	}
	return r.broken("line %d: expected %q in the JSON object, not %q", r.line, mark, byte(r.current))
}
