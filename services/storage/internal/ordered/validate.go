package ordered

import (
	"bytes"
	"crypto/sha256"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/pkg/paging"
	"github.com/hengedb/henge/pkg/record"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/services/storage/internal/page"
)

var (
	errChanged     = fault.New(fault.Conflict, "what the transaction read has changed since, and nothing was written; run it again")
	errTooMuchRead = fault.New(fault.LimitExceeded, "a transaction's gets return at most %d bytes; ask for fewer rows or columns", limits.ResponseBytes).Because(fault.ReadSize)
)

// read fills in a step's page.
func (w *workspace) read(table *schema.Table, read *clusterv1.Read, result *clusterv1.Result) (err error) {
	if result.Page, _, err = page.BuildAtOnce(table, read, w.now, w.current); err != nil {
		return err
	}
	if w.rehearsal {
		return w.dependOn(table, paging.Covered(read.Span, result.Page.Next), result)
	}
	if w.readBytesLeft -= result.Page.SizeVT(); w.readBytesLeft < 0 {
		return errTooMuchRead
	}
	return nil
}

// dependOn notes a span that must be unchanged when the rehearsed transaction commits.
func (w *workspace) dependOn(table *schema.Table, span *clusterv1.Span, result *clusterv1.Result) (err error) {
	result.Covered = span
	result.Digest, err = w.digest(table, span)
	return err
}

// validate takes spans that have outgrown the workspace's budget for changed: they fitted once.
func (w *workspace) validate(table *schema.Table, span *clusterv1.Span, seen []byte) error {
	digest, err := w.digest(table, span)
	if fault.Is(err, fault.LimitExceeded) || err == nil && !bytes.Equal(digest, seen) {
		return errChanged
	}
	return err
}

// digest hashes every live row of a span, whatever a read's filter let through, so a row that has
// appeared changes it too.
func (w *workspace) digest(table *schema.Table, span *clusterv1.Span) ([]byte, error) {
	hash := sha256.New()
	add := func(key []byte, live record.Record) {
		entry, _ := (&clusterv1.Entry{Key: key, Record: live.Encode()}).MarshalVT() // It has no field that can fail.
		hash.Write(entry)
	}
	for first := true; ; first = false {
		v, err := w.before(span, &clusterv1.Work{Entries: limits.PageEntries, Bytes: limits.PageBytes, Deleted: limits.PageEntries})
		if err != nil {
			return nil, err
		}
		if len(v.Entries) > 0 {
			p, _, err := page.CutPartition(table, v.Entries, v.Start, w.now)
			if err != nil {
				return nil, err
			}
			if first && len(p.Statics.Cells) > 0 {
				add(p.Head, p.Statics)
			}
			for _, row := range p.Rows {
				add(row.Key, row.Live)
			}
		}
		if len(v.Stop) == 0 {
			return hash.Sum(nil), nil
		}
		span = paging.Resume(span, v.Stop)
	}
}
