package wire

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// Levels lists the consistency levels by their codes.
var Levels = []string{
	"ANY", "ONE", "TWO", "THREE", "QUORUM", "ALL", "LOCAL_QUORUM", "EACH_QUORUM", "SERIAL", "LOCAL_SERIAL", "LOCAL_ONE",
}

// BatchKinds lists the kinds of BATCH message by their codes.
var BatchKinds = []string{"logged", "unlogged", "counter"}

const (
	valuesFlag      = 0x01
	pageSizeFlag    = 0x04
	pagingStateFlag = 0x08
	timestampFlag   = 0x20
	namesFlag       = 0x40

	mostPages = 10_000
)

// Value is bound to a marker. It is null if Bytes is nil.
type Value struct {
	// Name is set on all of a request's values, or on none.
	Name  string
	Bytes []byte
	Unset bool
}

// Options go with a request. The zero Options asks at QUORUM, without paging, and leaves the timestamp to the server.
type Options struct {
	Level     string
	PageSize  int
	Timestamp int64
}

// Statement is run by its ID if it has one, and else by its text.
type Statement struct {
	Text   string
	ID     []byte
	Values []Value
}

// Prepare answers with a statement's ID and markers.
func (c *Conn) Prepare(text string) (Answer, error) {
	return c.ask(opPrepare, buffer{}.longString(text))
}

// Query runs a statement that has no markers.
func (c *Conn) Query(text string) (Answer, error) {
	return c.Run(Statement{Text: text}, Options{})
}

// Must runs a statement that has no markers, and takes a refusal for an error.
func (c *Conn) Must(text string) (Answer, error) {
	answer, err := c.Query(text)
	if err == nil && answer.Kind == Refused {
		err = errors.New(answer.String())
	}
	if err != nil {
		return answer, fmt.Errorf("%s: %w", text, err)
	}
	return answer, nil
}

// Run joins all the pages of an answer. A server may end a page where it likes, as long as it is not too long.
func (c *Conn) Run(statement Statement, options Options) (Answer, error) {
	var all Answer
	for i := range mostPages {
		page, err := c.page(statement, options, all.pagingState)
		switch {
		case err != nil || page.Kind != Rows:
			return page, err
		case options.PageSize > 0 && len(page.Rows) > options.PageSize && !page.isOutcome():
			return page, fmt.Errorf("a page of size %d has %d rows", options.PageSize, len(page.Rows))
		case i > 0 && describe(page.Columns) != describe(all.Columns):
			return page, fmt.Errorf("the columns changed between pages, to %s", describe(page.Columns))
		}
		page.Rows = append(all.Rows, page.Rows...)
		if all = page; all.pagingState == nil {
			return all, nil
		}
	}
	return all, fmt.Errorf("no end after %d pages", mostPages)
}

func (c *Conn) page(statement Statement, options Options, state []byte) (Answer, error) {
	op, body := byte(opQuery), buffer{}.longString(statement.Text)
	if statement.ID != nil {
		op, body = opExecute, buffer{}.string(string(statement.ID))
	}
	var flags byte
	var rest buffer
	if len(statement.Values) > 0 {
		flags, rest = valuesFlag, rest.values(statement.Values)
		if statement.Values[0].Name != "" {
			flags |= namesFlag
		}
	}
	if options.PageSize > 0 {
		flags, rest = flags|pageSizeFlag, rest.int(options.PageSize)
	}
	if state != nil {
		flags, rest = flags|pagingStateFlag, rest.bytes(state)
	}
	return c.ask(op, body.options(options, flags, rest))
}

// Batch sends a BATCH message of one of BatchKinds.
func (c *Conn) Batch(kind string, statements []Statement, options Options) (Answer, error) {
	body := buffer{byte(slices.Index(BatchKinds, kind))}.short(len(statements))
	for _, statement := range statements {
		if statement.ID != nil {
			body = append(body, 1).string(string(statement.ID))
		} else {
			body = append(body, 0).longString(statement.Text)
		}
		body = body.values(statement.Values)
	}
	return c.ask(opBatch, body.options(options, 0, nil))
}

func (b buffer) options(options Options, flags byte, rest buffer) buffer {
	if options.Timestamp != 0 {
		flags, rest = flags|timestampFlag, rest.long(options.Timestamp)
	}
	b = b.short(slices.Index(Levels, cmp.Or(options.Level, "QUORUM")))
	return append(append(b, flags), rest...)
}

func (b buffer) values(values []Value) buffer {
	b = b.short(len(values))
	for _, value := range values {
		if value.Name != "" {
			b = b.string(value.Name)
		}
		if value.Unset {
			b = b.int(-2)
		} else {
			b = b.bytes(value.Bytes)
		}
	}
	return b
}
