package grpcdoor

import (
	"context"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/services/gateway/internal/admission"
	"github.com/hengedb/henge/services/gateway/internal/core"
)

// page is as much of a core.Page as one message holds.
type page struct {
	rows []*hengev1.Row
	// size is the rows' on the wire, and values counts theirs, nested ones included.
	size, values int
	next         string
}

func (p *page) only() *hengev1.Row {
	if len(p.rows) == 0 {
		return nil
	}
	return p.rows[0]
}

// memory is about what the page takes until it has been sent.
func (p *page) memory() int { return bytesPerByte*p.size + bytesPerPart*p.values }

// render returns a page as the API has it, and charges the ticket for it.
func render(ctx context.Context, ticket *admission.Ticket, stored *core.Page) (p page, err error) {
	err = ticket.Render(ctx, stored.Size(), func() (int, error) {
		err := p.fill(stored)
		return p.memory(), err
	})
	return p, err
}

// fill may cut a page short: names repeat in every row here, so it can be far larger than stored.
func (p *page) fill(stored *core.Page) error {
	p.rows = make([]*hengev1.Row, 0, stored.Len())
	for i := range stored.Len() {
		fields, err := stored.Row(i)
		if err != nil {
			return err
		}
		values := 0
		row := rowOf(fields, &values)
		size := row.SizeVT()
		if i > 0 && p.size+size > limits.ResponseBytes {
			break
		}
		p.rows, p.size, p.values = append(p.rows, row), p.size+size, p.values+values
	}
	p.next = stored.Token(len(p.rows))
	return nil
}

// rowOf returns nil for no row. It adds the row's values, nested ones included, to a count.
func rowOf(fields schema.Row, values *int) *hengev1.Row {
	if fields == nil {
		return nil
	}
	row := &hengev1.Row{Columns: make(map[string]*hengev1.Value, len(fields))}
	for _, field := range fields {
		row.Columns[field.Name] = field.Value.Proto()
		*values += field.Value.Count()
	}
	return row
}
