package core

import (
	"context"
	"slices"
	"strings"

	"github.com/hengedb/henge/pkg/capacity"
	"github.com/hengedb/henge/pkg/environment"
)

// maxSpanTables bounds those that a call's span names.
const maxSpanTables = 8

// billSpan is a sampled call's span, and what that has been told. The bill's lock guards it.
type billSpan struct {
	environment.Span
	tables      []string
	read, write float64
}

// touches names a table in the call's span, if that is sampled.
func (b *Bill) touches(ctx context.Context, t *table) {
	span := environment.SpanOf(ctx)
	if !span.Recording() {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.span == nil {
		b.span = &billSpan{Span: span}
	}
	if name := t.base.FullName(); len(b.span.tables) < maxSpanTables && !slices.Contains(b.span.tables, name) {
		b.span.tables = append(b.span.tables, name)
		b.span.Text("table", strings.Join(b.span.tables, ", "))
	}
}

func (s *billSpan) charge(cost capacity.Cost) {
	if s.read += cost.Read.Units(); s.read > 0 {
		s.Figure("read_units", s.read)
	}
	if s.write += cost.Write.Units(); s.write > 0 {
		s.Figure("write_units", s.write)
	}
}
