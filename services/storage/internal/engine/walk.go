package engine

import (
	"bytes"

	"github.com/cockroachdb/pebble/v2"

	"github.com/hengedb/henge/pkg/api/clusterv1"
)

// Walked is what a walk has passed.
type Walked struct {
	// Stop is the first key that it did not get to. It is nil if it reached the end.
	Stop []byte
	// Keys counts deleted ones too, until Pebble has compacted them away.
	Keys, Bytes int
}

// Walk is Each with a bound: it stops once it has reached either figure of the limit, but always gets
// past one key.
func (v *View) Walk(span *clusterv1.Span, limit *clusterv1.Work, visit func(key, stored []byte) error) (w Walked, err error) {
	passed := &v.passed
	v.iter.SetBounds(span.Start, span.End)
	passed.begin(max(limit.Entries, 1), false)
	defer passed.end()
	state := v.iter.SeekGEWithLimit(span.Start, passed.limit)
	for ; state == pebble.IterValid && !passed.tooMany(); state = v.iter.NextWithLimit(passed.limit) {
		if w.Bytes > 0 && uint64(w.Bytes) >= limit.Bytes {
			break
		}
		stored, err := v.iter.ValueAndErr()
		if err == nil {
			err = visit(v.iter.Key(), stored)
		}
		if err != nil {
			return w, v.engine.classify(err)
		}
		w.Bytes += len(v.iter.Key()) + len(stored)
	}
	if w.Keys = passed.deleted; state != pebble.IterExhausted || passed.tooMany() {
		w.Stop = bytes.Clone(passed.last)
	}
	return w, v.engine.classify(v.iter.Error())
}

// Walk is View.Walk on the database as it is now.
func (e *Engine) Walk(span *clusterv1.Span, limit *clusterv1.Work, visit func(key, stored []byte) error) (w Walked, err error) {
	err = e.viewing(func(v *View) error {
		w, err = v.Walk(span, limit, visit)
		return err
	})
	return w, err
}
