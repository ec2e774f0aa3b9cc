package client

import (
	"unicode/utf8"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/limits"
)

// checkCall is check with a short cut for the commonest calls, a fifth of whose cost would
// otherwise be reflection.
func checkCall(call *hengev1.Call) *fault.Error {
	if put := call.GetPut(); put != nil && isFlat(put.GetKeyspace(), put.GetTable(), put.GetRow()) {
		return nil
	}
	if get := call.GetGet(); get != nil && len(get.GetColumns()) == 0 && isFlat(get.GetKeyspace(), get.GetTable(), get.GetKey()) {
		return nil
	}
	return check(call)
}

// isFlat reports whether there is nothing but sound names and common scalars.
func isFlat(keyspace, table string, columns Columns) bool {
	for name, v := range columns {
		switch v.GetKind().(type) {
		case *hengev1.Value_Text, *hengev1.Value_Number, *hengev1.Value_Blob, *hengev1.Value_Bigint, *hengev1.Value_Int,
			*hengev1.Value_Double, *hengev1.Value_Boolean, *hengev1.Value_Timestamp, *hengev1.Value_Null:
		default:
			return false
		}
		if !utf8.ValidString(name) || !utf8.ValidString(v.GetText()) || !utf8.ValidString(v.GetNumber()) {
			return false
		}
	}
	return len(columns) <= limits.RequestValues && utf8.ValidString(keyspace) && utf8.ValidString(table)
}
