package tunable

import (
	"bytes"
	"slices"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/record"
	"github.com/hengedb/henge/services/storage/internal/page"
)

// reconcile merges replicas' answers, as far as the one that stopped first: beyond that, it may
// hold a row, or a tombstone, that the others lack.
func reconcile(span *clusterv1.Span, copies []*clusterv1.Fetched) (v *page.View, unanimous bool, err error) {
	merged, unanimous := &clusterv1.Fetched{Entries: copies[0].Entries, Stop: copies[0].Stop}, true
	for _, other := range copies[1:] {
		if same(copies[0], other) {
			continue
		}
		unanimous = false
		if len(merged.Stop) == 0 || len(other.Stop) > 0 && bytes.Compare(other.Stop, merged.Stop) < 0 != span.Reverse {
			merged.Stop = other.Stop
		}
		if merged.Entries, err = union(merged.Entries, other.Entries); err != nil {
			return nil, false, err
		}
	}
	v = page.ViewOf(span, merged)
	if !unanimous && len(v.Stop) > 0 {
		v.Entries = slices.DeleteFunc(v.Entries, func(entry *clusterv1.Entry) bool {
			if span.Reverse {
				return bytes.Compare(entry.Key, v.Start) < 0 && !bytes.HasPrefix(v.Start, entry.Key)
			}
			return bytes.Compare(entry.Key, v.Stop) >= 0
		})
	}
	return v, unanimous, nil
}

func same(a, b *clusterv1.Fetched) bool {
	return a == b || bytes.Equal(a.Stop, b.Stop) && slices.EqualFunc(a.Entries, b.Entries, func(a, b *clusterv1.Entry) bool {
		return bytes.Equal(a.Key, b.Key) && bytes.Equal(a.Record, b.Record)
	})
}

// union merges two sorted lists of entries into a new one.
func union(a, b []*clusterv1.Entry) ([]*clusterv1.Entry, error) {
	merged := make([]*clusterv1.Entry, 0, max(len(a), len(b)))
	for len(a) > 0 && len(b) > 0 {
		switch order := bytes.Compare(a[0].Key, b[0].Key); {
		case order < 0:
			merged, a = append(merged, a[0]), a[1:]
		case order > 0:
			merged, b = append(merged, b[0]), b[1:]
		default:
			stored, err := record.MergeStored(a[0].Record, b[0].Record)
			if err != nil {
				return nil, err
			}
			merged, a, b = append(merged, &clusterv1.Entry{Key: a[0].Key, Record: stored}), a[1:], b[1:]
		}
	}
	return append(append(merged, a...), b...), nil
}
