package schema

import (
	"bytes"

	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/pkg/value"
)

// Bound is one end of a KeyRange. Without a value, that end is open.
type Bound struct {
	Value     value.Value
	Exclusive bool
}

// KeyRange restricts the clustering column after a place's own, by value.
type KeyRange struct {
	Lower, Upper Bound
	BeginsWith   value.Value
}

// Open reports whether the range restricts nothing.
func (r KeyRange) Open() bool {
	return r.Lower.Value == nil && r.Upper.Value == nil && r.BeginsWith == nil
}

// Span returns the keys of the rows at the place that are in the range: from start up to, but not
// including, end. The two are equal if there can be none.
func (p Place) Span(r KeyRange) (start, end []byte, err error) {
	if r.Open() {
		return p.Key, keys.PrefixEnd(p.Key), nil
	}
	if p.Whole() {
		return nil, nil, fault.New(fault.InvalidRequest, "the key leaves no clustering column of %s for a range to restrict", p.table.FullName())
	}
	column, descending := p.table.Clustering[len(p.Clustering)], p.table.descending[len(p.Clustering)]
	for _, v := range []*value.Value{&r.Lower.Value, &r.Upper.Value, &r.BeginsWith} {
		if *v == nil {
			continue
		}
		if *v, err = column.Conform(*v); err != nil {
			return nil, nil, err
		}
		if len(v.Bytes()) > limits.KeyBytes {
			return nil, nil, column.oversized()
		}
	}

	if r.BeginsWith != nil {
		if kind := column.Type.Kind; kind != value.Text && kind != value.Blob || r.Lower.Value != nil || r.Upper.Value != nil {
			return nil, nil, fault.New(fault.InvalidRequest, "begins_with on column %q needs text or a blob, and no other bound", column.Name)
		}
		start = keys.AppendClusteringPrefix(p.Key, r.BeginsWith, descending)
		return start, keys.PrefixEnd(start), nil
	}

	first, last := r.Lower, r.Upper
	if descending {
		first, last = last, first
	}
	start, end = p.edge(first, descending, first.Exclusive && first.Value != nil), p.edge(last, descending, !last.Exclusive || last.Value == nil)
	if bytes.Compare(start, end) > 0 {
		end = start
	}
	return start, end, nil
}

// edge returns the key before, or after, the rows whose next column has the bound's value. For an
// open bound those are all the rows at the place.
func (p Place) edge(bound Bound, descending, after bool) []byte {
	key := p.Key
	if bound.Value != nil {
		key = keys.AppendClustering(key, bound.Value, descending)
	}
	if after {
		return keys.PrefixEnd(key)
	}
	return key
}
