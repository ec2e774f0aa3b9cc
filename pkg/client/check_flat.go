package client

import (
	"unicode/utf8"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/limits"
)

// flatValues keeps the flat parts of a call, together, within limits.RequestValues.
const flatValues = limits.RequestValues / (2 * limits.TransactionItems)

// checkCall is check with a short cut for the commonest calls, a fifth of whose cost would
// otherwise be reflection.
func checkCall(call *hengev1.Call) *fault.Error {
	flat := false
	switch request := call.GetRequest().(type) {
	case *hengev1.Call_Put:
		flat = isFlatPut(request.Put)
	case *hengev1.Call_Update:
		flat = isFlatUpdate(request.Update)
	case *hengev1.Call_Get:
		flat = len(request.Get.GetColumns()) == 0 && isFlat(request.Get.GetKeyspace(), request.Get.GetTable(), request.Get.GetKey())
	case *hengev1.Call_TransactWrite:
		flat = isFlatTransaction(request.TransactWrite)
	}
	if flat {
		return nil
	}
	return check(call)
}

func isFlatPut(put *hengev1.PutRequest) bool {
	return put.GetCondition() == nil && utf8.ValidString(put.GetOptions().GetRequestId()) &&
		isFlat(put.GetKeyspace(), put.GetTable(), put.GetRow())
}

func isFlatUpdate(update *hengev1.UpdateRequest) bool {
	for _, change := range update.GetChanges() {
		if change.GetOperand() != nil || len(change.GetSteps()) > 0 || !isScalar(change.GetColumn(), change.GetValue()) {
			return false
		}
	}
	return update.GetCondition() == nil && utf8.ValidString(update.GetOptions().GetRequestId()) &&
		len(update.GetChanges()) <= flatValues && isFlat(update.GetKeyspace(), update.GetTable(), update.GetKey())
}

func isFlatTransaction(transaction *hengev1.TransactWriteRequest) bool {
	for _, item := range transaction.GetItems() {
		flat := item.GetPut() != nil && isFlatPut(item.GetPut()) || item.GetUpdate() != nil && isFlatUpdate(item.GetUpdate())
		if !flat {
			return false
		}
	}
	return len(transaction.GetItems()) <= limits.TransactionItems && utf8.ValidString(transaction.GetRequestId())
}

// isFlat reports whether there is nothing but sound names and common scalars.
func isFlat(keyspace, table string, columns Columns) bool {
	for name, v := range columns {
		if !isScalar(name, v) {
			return false
		}
	}
	return len(columns) <= flatValues && utf8.ValidString(keyspace) && utf8.ValidString(table)
}

func isScalar(name string, v *hengev1.Value) bool {
	switch v.GetKind().(type) {
	case *hengev1.Value_Text, *hengev1.Value_Number, *hengev1.Value_Blob, *hengev1.Value_Bigint, *hengev1.Value_Int,
		*hengev1.Value_Double, *hengev1.Value_Boolean, *hengev1.Value_Timestamp, *hengev1.Value_Null:
		return utf8.ValidString(name) && utf8.ValidString(v.GetText()) && utf8.ValidString(v.GetNumber())
	default:
		return false
	}
}
