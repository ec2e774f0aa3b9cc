// Package edit turns a change to one partition into the records that make it, the same way for both
// kinds of table and wherever it runs.
package edit

import (
	"cmp"
	"slices"
	"time"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/expr"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/pkg/paging"
	"github.com/hengedb/henge/pkg/record"
	"github.com/hengedb/henge/pkg/schema"
)

// Plan is an edit that fits its table, apart from the types of its values.
type Plan struct {
	*clusterv1.Edit
	Table *schema.Table
	Place schema.Place
	// Span is the row, the partition's head if only statics change, or all that a wide delete covers.
	Span *clusterv1.Span

	row     schema.Row
	columns []columnChanges
}

// New checks an edit against its table.
func New(table *schema.Table, e *clusterv1.Edit) (*Plan, error) {
	p := &Plan{Edit: e, Table: table, row: RowOf(e.Row)}
	size := 0
	for _, field := range e.Row {
		size += len(field.Name) + len(field.Value) - 1
	}
	for _, change := range e.Changes {
		size += len(change.Column) + max(len(change.Operand.GetValue())-1, 0)
	}
	if err := cmp.Or(CheckRowSize(size), schema.CheckTTL(e.GetTtlSeconds())); err != nil {
		return nil, err
	}
	if _, ok := hengev1.Returning_name[int32(e.Returning)]; !ok {
		return nil, fault.New(fault.InvalidRequest, "returning %d is unknown; use OLD or NEW", e.Returning)
	}

	var err error
	if e.Operation == clusterv1.Operation_OPERATION_PUT {
		p.Place, err = table.Locate(p.row)
	} else {
		p.Place, err = table.LocateKey(p.row)
	}
	if err != nil {
		return nil, err
	}
	check := expr.Check{Table: table}
	if err := check.Add(e.Condition); err != nil {
		return nil, err
	}
	if p.columns, err = groupChanges(&check, e.Changes); err != nil {
		return nil, err
	}
	return p, p.findSpan()
}

// CheckRowSize refuses a row whose names and values take that many bytes, if they are too many.
func CheckRowSize(size int) error {
	if size > limits.RowBytes {
		return fault.New(fault.LimitExceeded, "the row's names and values take %d bytes, and the limit is %d; split it over several rows", size, limits.RowBytes).Because(fault.ItemSize)
	}
	return nil
}

func (p *Plan) findSpan() (err error) {
	place, bounds := p.Place, RangeOf(p.Range)
	switch p.Operation {
	case clusterv1.Operation_OPERATION_DELETE_RANGE:
		if bounds.Open() && len(place.Clustering) == 0 {
			return fault.New(fault.InvalidRequest, "a range delete needs a bound or a clustering column; to delete a whole partition, say so")
		}
		p.Span = &clusterv1.Span{}
		p.Span.Start, p.Span.End, err = place.Span(bounds)
	case clusterv1.Operation_OPERATION_DELETE_PARTITION:
		if len(place.Clustering) > 0 {
			return fault.New(fault.InvalidRequest, "a partition delete takes the partition key alone; leave out the clustering columns, or delete a range")
		}
		p.Span = &clusterv1.Span{Start: place.Head, End: keys.PartitionEnd(place.Head)}
	case clusterv1.Operation_OPERATION_UPDATE:
		if len(p.Changes) == 0 && !p.KeepRow {
			return fault.New(fault.InvalidRequest, "an update needs at least one change")
		}
		fallthrough
	default:
		if !place.Whole() && len(place.Clustering) == 0 && p.onlyStatics() {
			p.Span = paging.Row(place.Head)
			return nil
		}
		p.Span = paging.Row(place.Key)
		return place.RequireWhole()
	}
	if err == nil && !p.Blind() {
		return fault.New(fault.InvalidRequest, "a condition, or `returning`, is for one row; a range or partition delete takes neither")
	}
	return err
}

// onlyStatics reports whether the edit writes, or only checks, static columns and no others.
func (p *Plan) onlyStatics() bool {
	var roles [schema.Key + 1]int
	for _, changes := range p.columns {
		roles[changes.column.Role]++
	}
	var named []string
	if p.Operation == clusterv1.Operation_OPERATION_CHECK {
		named = schema.ColumnsIn(p.Condition)
	}
	for _, field := range p.row {
		named = append(named, field.Name)
	}
	for _, name := range named {
		if column, err := p.Table.Column(name); err == nil {
			roles[column.Role]++
		}
	}
	return roles[schema.Static] > 0 && roles[schema.Regular] == 0
}

// Size returns that of the edit's key or, for a put, of its whole row.
func (p *Plan) Size() int { return p.row.Size() }

// Wide reports whether the edit deletes a range or partition, rather than touch one row.
func (p *Plan) Wide() bool {
	return p.Operation == clusterv1.Operation_OPERATION_DELETE_RANGE || p.Operation == clusterv1.Operation_OPERATION_DELETE_PARTITION
}

// Blind reports whether the edit can be made, and answered, without reading its row.
func (p *Plan) Blind() bool { return !p.NeedsLeader() && !p.Positional() }

// NeedsLeader reports whether the edit must read its row and write it as one step.
func (p *Plan) NeedsLeader() bool {
	return p.Condition != nil || p.Returning != hengev1.Returning_RETURNING_UNSPECIFIED || slices.ContainsFunc(p.columns, func(c columnChanges) bool { return c.computed })
}

// Positional reports whether the edit writes elements of a list that it must first find.
func (p *Plan) Positional() bool {
	return slices.ContainsFunc(p.columns, func(c columnChanges) bool { return c.positional })
}

// Key returns the edit's key or, for a put, its whole row.
func (p *Plan) Key() schema.Row { return p.row }

// Reads returns the columns on whose values the edit's result, or its success, depends. Even
// an addition does: where it overflows tells the number.
func (p *Plan) Reads() []string {
	names := schema.ColumnsIn(p.Condition)
	for _, c := range p.columns {
		for _, change := range c.changes {
			names = append(names, schema.ColumnsIn(change.Operand)...)
			builds := len(change.Path) > 0 || change.Action > remove
			if c.positional || c.computed && builds {
				names = append(names, c.column.Name)
			}
		}
	}
	return names
}

// OfStatics reports whether the edit is of a partition's static columns, and of no row.
func (p *Plan) OfStatics() bool { return !p.Wide() && !p.Place.Whole() }

// Stamp returns the stamp of the edit's cells, given its timestamp and the time from which its TTL runs.
func (p *Plan) Stamp(timestamp record.Timestamp, now int64) schema.Stamp {
	stamp, ttl := schema.Stamp{Time: timestamp, Place: schema.ListPlace{Order: p.ListOrder, Sequence: uint16(p.ListSequence)}}, p.Table.Definition.DefaultTtlSeconds
	if p.TtlSeconds != nil {
		ttl = *p.TtlSeconds
	}
	if ttl > 0 {
		stamp.Expiry = now + (time.Duration(ttl) * time.Second).Microseconds()
	}
	return stamp
}

// RangeOf returns a key range, which may be nil, as pkg/schema takes it.
func RangeOf(r *clusterv1.KeyRange) schema.KeyRange {
	return schema.KeyRange{
		Lower:      schema.Bound{Value: r.GetLower(), Exclusive: r.GetLowerExclusive()},
		Upper:      schema.Bound{Value: r.GetUpper(), Exclusive: r.GetUpperExclusive()},
		BeginsWith: r.GetBeginsWith(),
	}
}
