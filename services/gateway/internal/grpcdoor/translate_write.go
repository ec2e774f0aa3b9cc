package grpcdoor

import (
	"cmp"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/edit"
	"github.com/hengedb/henge/pkg/expr"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/services/gateway/internal/core"
)

// writeRequest is what puts, updates and deletes have in common.
type writeRequest interface {
	addressed
	GetConsistency() hengev1.Consistency
	GetOptions() *hengev1.WriteOptions
	GetCondition() *hengev1.Condition
	GetReturning() hengev1.Returning
}

func (t *translation) newWrite(request writeRequest, operation clusterv1.Operation, row map[string]*hengev1.Value) *core.Write {
	write := &core.Write{Table: tableOf(request), Consistency: request.GetConsistency(), Edit: &clusterv1.Edit{
		Operation: operation, Row: t.fields(row), Condition: t.optionalCondition(request.GetCondition()), Returning: request.GetReturning(),
	}}
	if options := request.GetOptions(); options != nil {
		write.Timestamp, write.DefaultTimestamp, write.RequestID, write.Edit.TtlSeconds = options.Timestamp, options.DefaultTimestamp, options.RequestId, options.TtlSeconds
	}
	return write
}

func (t *translation) fields(columns map[string]*hengev1.Value) []*clusterv1.Field {
	fields, slab := make([]*clusterv1.Field, 0, len(columns)), make([]clusterv1.Field, len(columns))
	for name, v := range columns {
		field := &slab[len(fields)]
		field.Name, field.Value = name, t.value(v, name)
		fields = append(fields, field)
	}
	return fields
}

func (t *translation) put(request *hengev1.PutRequest) *core.Write {
	return t.newWrite(request, clusterv1.Operation_OPERATION_PUT, request.Row)
}

func (t *translation) update(request *hengev1.UpdateRequest) *core.Write {
	write := t.newWrite(request, clusterv1.Operation_OPERATION_UPDATE, request.Key)
	for _, change := range request.Changes {
		translated := &clusterv1.Change{Column: change.Column, Path: t.steps(change.Steps), Action: cmp.Or(change.Action, hengev1.Action_ACTION_SET)}
		switch {
		case change.Value != nil && change.Operand != nil:
			t.fail(fault.New(fault.InvalidRequest, "the change to column %.80q has both a value and an operand; give one", change.Column))
		case change.Value != nil:
			translated.Operand = expr.Literal(t.value(change.Value, change.Column))
		case change.Operand != nil:
			translated.Operand = t.operand(change.Operand, 0)
		}
		write.Edit.Changes = append(write.Edit.Changes, translated)
	}
	return write
}

func (t *translation) delete(request *hengev1.DeleteRequest) *core.Write {
	write := t.newWrite(request, clusterv1.Operation_OPERATION_DELETE_ROW, request.Key)
	write.Edit.Range = t.keyRange(request.Range)
	switch request.Scope {
	case hengev1.Scope_SCOPE_RANGE:
		write.Edit.Operation = clusterv1.Operation_OPERATION_DELETE_RANGE
		return write
	case hengev1.Scope_SCOPE_PARTITION:
		write.Edit.Operation = clusterv1.Operation_OPERATION_DELETE_PARTITION
	case hengev1.Scope_SCOPE_UNSPECIFIED, hengev1.Scope_SCOPE_ROW:
	default:
		t.fail(fault.New(fault.InvalidRequest, "scope %d is unknown; use ROW, RANGE or PARTITION", request.Scope))
	}
	if !edit.RangeOf(write.Edit.Range).Open() {
		t.fail(fault.New(fault.InvalidRequest, "a delete with a range needs scope RANGE"))
	}
	return write
}

// anyWrite is an item of a batch or a transaction.
type anyWrite interface {
	GetPut() *hengev1.PutRequest
	GetUpdate() *hengev1.UpdateRequest
	GetDelete() *hengev1.DeleteRequest
}

func (t *translation) write(write anyWrite) *core.Write {
	switch {
	case write.GetPut() != nil:
		return t.put(write.GetPut())
	case write.GetUpdate() != nil:
		return t.update(write.GetUpdate())
	case write.GetDelete() != nil:
		return t.delete(write.GetDelete())
	default:
		t.fail(fault.New(fault.InvalidRequest, "a write needs one of put, update and delete or, in a transaction, check"))
		return nil
	}
}

func (t *translation) item(item *hengev1.TransactItem) *core.Write {
	check := item.GetCheck()
	if check == nil {
		return t.write(item)
	}
	return &core.Write{Table: tableOf(check), Edit: &clusterv1.Edit{
		Operation: clusterv1.Operation_OPERATION_CHECK, Row: t.fields(check.Key), Condition: t.condition(check.Condition, 0),
	}}
}
