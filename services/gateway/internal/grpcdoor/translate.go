package grpcdoor

import (
	"fmt"
	"math"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/keys"
	"github.com/hengedb/henge/pkg/limits"
	"github.com/hengedb/henge/pkg/schema"
	"github.com/hengedb/henge/pkg/value"
	"github.com/hengedb/henge/services/gateway/internal/core"
)

// translation turns public requests into the core's. It keeps the first error that it meets, and
// what it returns after that is not to be used.
type translation struct {
	err error
	// valueBytes is the size of the values so far.
	valueBytes int
}

func (t *translation) fail(err error) {
	if t.err == nil {
		t.err = err
	}
}

func (t *translation) value(v *hengev1.Value, column string) value.Value {
	if t.err != nil {
		return nil
	}
	converted, err := value.FromRequest(v)
	if t.valueBytes += len(converted); t.valueBytes > limits.ValueBytes {
		err = fault.New(fault.LimitExceeded, "a request's values take at most %d bytes with their numbers written out; send them in several", limits.ValueBytes)
	}
	if err != nil && column != "" {
		err = fmt.Errorf("column %.80q: %w", column, err)
	}
	t.fail(err)
	return converted
}

func (t *translation) optionalValue(v *hengev1.Value, column string) value.Value {
	if v == nil {
		return nil
	}
	return t.value(v, column)
}

func (t *translation) row(columns map[string]*hengev1.Value) schema.Row {
	row := make(schema.Row, 0, len(columns))
	for name, v := range columns {
		row = append(row, schema.Field{Name: name, Value: t.value(v, name)})
	}
	return row
}

func (t *translation) keyRange(r *hengev1.KeyRange) *clusterv1.KeyRange {
	if r == nil {
		return nil
	}
	bounds := &clusterv1.KeyRange{LowerExclusive: r.Lower.GetExclusive(), UpperExclusive: r.Upper.GetExclusive(), BeginsWith: t.optionalValue(r.BeginsWith, "")}
	if r.Lower != nil {
		bounds.Lower = t.value(r.Lower.Value, "")
	}
	if r.Upper != nil {
		bounds.Upper = t.value(r.Upper.Value, "")
	}
	return bounds
}

type addressed interface {
	GetKeyspace() string
	GetTable() string
}

func tableOf(request addressed) core.TableName {
	return core.TableName{Keyspace: request.GetKeyspace(), Table: request.GetTable()}
}

func (t *translation) get(request *hengev1.GetRequest) *core.Read {
	return &core.Read{Table: tableOf(request), Consistency: request.Consistency, Extent: core.OneRow, Key: t.row(request.Key), Columns: request.Columns}
}

func (t *translation) query(request *hengev1.QueryRequest) *core.Read {
	return &core.Read{
		Table: tableOf(request), Consistency: request.Consistency, Extent: core.OnePartition, Index: request.Index, WholeRows: request.WholeRows,
		Key: t.row(request.Key), Range: t.keyRange(request.Range), Reverse: request.Reverse,
		Filter: t.optionalCondition(request.Filter), Columns: request.Columns, Limit: request.PageSize, PageToken: request.PageToken,
	}
}

func (t *translation) scan(request *hengev1.ScanRequest) *core.Read {
	read := &core.Read{
		Table: tableOf(request), Consistency: request.Consistency, Extent: core.Tokens, FirstToken: math.MinInt64, LastToken: math.MaxInt64,
		Index: request.Index, WholeRows: request.WholeRows,
		Filter: t.optionalCondition(request.Filter), Columns: request.Columns, Limit: request.PageSize, PageToken: request.PageToken,
	}
	switch segment, tokens := request.GetSegment(), request.GetTokenRange(); {
	case segment != nil && segment.Total > limits.ScanSegments:
		t.fail(fault.New(fault.LimitExceeded, "a scan has at most %d segments", limits.ScanSegments))
	case segment != nil && segment.Index >= segment.Total:
		t.fail(fault.New(fault.InvalidRequest, "there is no segment %d of %d; they count from 0", segment.Index, segment.Total))
	case segment != nil:
		read.FirstToken, read.LastToken = keys.Segment(int(segment.Index), int(segment.Total))
	case tokens != nil && tokens.After >= tokens.Through:
		t.fail(fault.New(fault.InvalidRequest, "a token range needs `after` below `through`; scan one that wraps around as two"))
	case tokens != nil:
		read.FirstToken, read.LastToken = tokens.After+1, tokens.Through
	}
	return read
}
