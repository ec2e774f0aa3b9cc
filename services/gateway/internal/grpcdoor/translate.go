package grpcdoor

import (
	"fmt"
	"math"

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
}

func (t *translation) fail(err error) {
	if t.err == nil {
		t.err = err
	}
}

func (t *translation) value(v *hengev1.Value, column string) value.Value {
	converted, err := value.FromProto(v)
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

func (t *translation) keyRange(r *hengev1.KeyRange) schema.KeyRange {
	bound := func(b *hengev1.Bound) schema.Bound {
		if b == nil {
			return schema.Bound{}
		}
		return schema.Bound{Value: t.value(b.Value, ""), Exclusive: b.Exclusive}
	}
	return schema.KeyRange{Lower: bound(r.GetLower()), Upper: bound(r.GetUpper()), BeginsWith: t.optionalValue(r.GetBeginsWith(), "")}
}

type addressed interface {
	GetKeyspace() string
	GetTable() string
	GetConsistency() hengev1.Consistency
}

func tableOf(request addressed) core.TableName {
	return core.TableName{Keyspace: request.GetKeyspace(), Table: request.GetTable()}
}

func (t *translation) newWrite(request addressed, operation core.Operation, row map[string]*hengev1.Value, options *hengev1.WriteOptions) *core.Write {
	write := &core.Write{Table: tableOf(request), Consistency: request.GetConsistency(), Operation: operation, Row: t.row(row)}
	if options != nil {
		write.Timestamp, write.DefaultTimestamp, write.TTL = options.Timestamp, options.DefaultTimestamp, options.TtlSeconds
	}
	return write
}

func (t *translation) put(request *hengev1.PutRequest) *core.Write {
	return t.newWrite(request, core.Put, request.Row, request.Options)
}

func (t *translation) update(request *hengev1.UpdateRequest) *core.Write {
	write := t.newWrite(request, core.Update, request.Key, request.Options)
	for _, change := range request.Changes {
		write.Changes = append(write.Changes, core.Change{Column: change.Column, Action: change.Action, Value: t.optionalValue(change.Value, change.Column)})
	}
	return write
}

func (t *translation) delete(request *hengev1.DeleteRequest) *core.Write {
	write := t.newWrite(request, core.DeleteRow, request.Key, request.Options)
	write.Range = t.keyRange(request.Range)
	switch request.Scope {
	case hengev1.Scope_SCOPE_RANGE:
		write.Operation = core.DeleteRange
		return write
	case hengev1.Scope_SCOPE_PARTITION:
		write.Operation = core.DeletePartition
	case hengev1.Scope_SCOPE_UNSPECIFIED, hengev1.Scope_SCOPE_ROW:
	default:
		t.fail(fault.New(fault.InvalidRequest, "scope %d is unknown; use ROW, RANGE or PARTITION", request.Scope))
	}
	if !write.Range.Open() {
		t.fail(fault.New(fault.InvalidRequest, "a delete with a range needs scope RANGE"))
	}
	return write
}

func (t *translation) write(write *hengev1.Write) *core.Write {
	switch kind := write.Kind.(type) {
	case *hengev1.Write_Put:
		return t.put(kind.Put)
	case *hengev1.Write_Update:
		return t.update(kind.Update)
	case *hengev1.Write_Delete:
		return t.delete(kind.Delete)
	default:
		t.fail(fault.New(fault.InvalidRequest, "a write needs one of put, update and delete"))
		return nil
	}
}

func (t *translation) get(request *hengev1.GetRequest) *core.Read {
	return &core.Read{Table: tableOf(request), Consistency: request.Consistency, Extent: core.OneRow, Key: t.row(request.Key), Columns: request.Columns}
}

func (t *translation) query(request *hengev1.QueryRequest) *core.Read {
	return &core.Read{
		Table: tableOf(request), Consistency: request.Consistency, Extent: core.OnePartition,
		Key: t.row(request.Key), Range: t.keyRange(request.Range), Reverse: request.Reverse,
		Filter: t.filter(request.Filter), Columns: request.Columns, Limit: request.PageSize, PageToken: request.PageToken,
	}
}

func (t *translation) scan(request *hengev1.ScanRequest) *core.Read {
	read := &core.Read{
		Table: tableOf(request), Consistency: request.Consistency, Extent: core.Tokens, FirstToken: math.MinInt64, LastToken: math.MaxInt64,
		Filter: t.filter(request.Filter), Columns: request.Columns, Limit: request.PageSize, PageToken: request.PageToken,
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
