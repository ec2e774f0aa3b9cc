package refusal

import (
	"strings"

	"github.com/go-faster/jx"

	"github.com/hengedb/henge/pkg/dynamojson"
	"github.com/hengedb/henge/pkg/fault"
)

// Encode writes the body of the error's response. The function names a table, or its index if one is given.
func (e *Error) Encode(out *jx.Encoder, arn func(table, index string) string) {
	namespace, message := "com.amazonaws.dynamodb.v20120810#", "message"
	switch e.Type {
	case Validation:
		namespace = "com.amazon.coral.validate#"
	case Serialization, UnknownOperation, AccessDenied, TooLarge:
		namespace, message = "com.amazon.coral.service#", "Message"
	case MissingToken, IncompleteSignature, InvalidSignature, UnrecognizedClient:
		namespace = "com.amazon.coral.service#"
	case TransactionCanceled, TokenReused:
		message = "Message"
	}
	out.ObjStart()
	out.FieldStart("__type")
	out.Str(namespace + string(e.Type))
	e.encodeDetails(out, message)
	if e.Reasons != nil {
		out.FieldStart("CancellationReasons")
		out.ArrStart()
		for _, reason := range e.Reasons {
			reason.EncodeAsItem(out)
		}
		out.ArrEnd()
	}
	if e.origin != nil && e.origin.Reason == fault.Throttled {
		e.encodeThrottle(out, arn)
	}
	out.ObjEnd()
}

// EncodeAsItem writes the error, which may be nil, as that of one item of a batch or a transaction.
func (e *Error) EncodeAsItem(out *jx.Encoder) {
	out.ObjStart()
	out.FieldStart("Code")
	if out.Str(e.Code()); e != nil {
		e.encodeDetails(out, "Message")
	}
	out.ObjEnd()
}

func (e *Error) encodeDetails(out *jx.Encoder, messageField string) {
	out.FieldStart(messageField)
	if out.Str(strings.ToValidUTF8(e.Message, "\uFFFD")); e.Item != nil {
		out.FieldStart("Item")
		dynamojson.EncodeItem(out, e.Item)
	}
}

func (e *Error) encodeThrottle(out *jx.Encoder, arn func(table, index string) string) {
	// A budget is named "keyspace.table/index", and a quota by its keyspace alone.
	_, budget, _ := strings.Cut(e.origin.Metadata["of"], ".")
	table, index, isIndex := strings.Cut(budget, "/")
	field, subject, units := "ThrottlingReasons", "Table", "Read"
	if e.Type == Throttling {
		field = "throttlingReasons"
	}
	if isIndex {
		subject = "Index"
	}
	if e.origin.Metadata["units"] == "write" {
		units = "Write"
	}
	out.FieldStart(field)
	out.ArrStart()
	out.ObjStart()
	out.FieldStart("reason")
	if out.Str(subject + units + throttleOf(e.origin).limit); table != "" {
		out.FieldStart("resource")
		out.Str(arn(table, index))
	}
	out.ObjEnd()
	out.ArrEnd()
}
