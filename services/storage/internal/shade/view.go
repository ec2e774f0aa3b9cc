package shade

import (
	"bytes"
	"context"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/services/storage/internal/engine"
)

// WalkVisible visits the tunable rows of a span, without what partition and range tombstones hide.
func WalkVisible(ctx context.Context, view *engine.View, span *clusterv1.Span, limit *clusterv1.Work, visit func(key, stored []byte) error) (engine.Walked, error) {
	var over Walk
	if keys.Split(span.Start) < len(span.Start) {
		before, err := view.Fetch(ctx, &clusterv1.Span{Start: span.Start, End: keys.Next(span.Start)}, limit)
		for i := 0; err == nil && i < len(before.Entries) && bytes.Compare(before.Entries[i].Key, span.Start) < 0; i++ {
			_, err = over.Visible(before.Entries[i].Key, before.Entries[i].Record)
		}
		if err != nil {
			return engine.Walked{}, err
		}
	}
	return view.Walk(span, limit, func(key, stored []byte) error {
		visible, err := over.Visible(key, stored)
		if visible == nil || err != nil {
			return err
		}
		return visit(key, visible)
	})
}
