package refusal

import (
	"errors"

	"github.com/hengedb/henge/pkg/dynamojson"
	"github.com/hengedb/henge/pkg/fault"
)

var byCause = map[fault.Cause]string{
	fault.AbsentOperand: "The provided expression refers to an attribute that does not exist in the item",
	fault.OperandType:   "An operand in the update expression has an incorrect data type",
	fault.BadPath:       "The document path provided in the update expression is invalid for update",
	fault.TooDeep:       string(dynamojson.ErrTooDeep),
	fault.ItemSize:      "Item size to update has exceeded the maximum allowed size",
	fault.TooManyDigits: string(dynamojson.NumberRefusals[fault.TooManyDigits]),
	fault.Overflow:      string(dynamojson.NumberRefusals[fault.Overflow]),
	fault.Underflow:     string(dynamojson.NumberRefusals[fault.Underflow]),
}

// From returns any error, but for nil, as the API has it. Where DynamoDB's words would say less, it keeps Henge's.
func From(err error) *Error {
	if known, ok := errors.AsType[*Error](err); ok {
		return known
	}
	if invalid, ok := errors.AsType[dynamojson.Invalid](err); ok {
		return New(Validation, "%s", invalid)
	}
	origin := fault.From(err)
	e := &Error{Type: Validation, Message: origin.Message, origin: origin}
	if message, ok := byCause[fault.CauseOf(origin)]; ok {
		e.Message = message
		return e
	}
	switch origin.Reason {
	case fault.InvalidRequest, fault.WrongType, fault.MissingKey, fault.UnknownColumn, fault.LimitExceeded, fault.InvalidPageToken, fault.IndexNotFound, fault.IndexBuilding:
		e.Message = dynamojson.BadParameter + e.Message
	case fault.Unauthenticated:
		e.Type, e.Message = UnrecognizedClient, "The security token included in the request is invalid: "+e.Message
	case fault.PermissionDenied:
		e.Type = AccessDenied
	case fault.Protected:
		e.Message = "Resource cannot be deleted as it is currently protected against deletion. Disable deletion protection first."
	case fault.TableNotFound:
		e.Type, e.Message = NotFound, "Requested resource not found"
	case fault.KeyspaceNotFound, fault.TableRestoring:
		e.Type, e.Message = NotFound, "Requested resource not found: "+e.Message
	case fault.AlreadyExists:
		e.Type = InUse
	case fault.ConditionFailed:
		e.Type, e.Message = ConditionFailed, "The conditional request failed"
	case fault.Conflict:
		e.Type, e.Message = TransactionConflict, "Transaction is ongoing for the item"
	case fault.RequestIDReused:
		e.Type, e.Message = TokenReused, "Request uses the same client token as a previous, but non-identical request"
	case fault.CursorExpired:
		e.Type, e.Message = Trimmed, "The operation attempted to read past the oldest stream record in a shard"
	case fault.Throttled:
		e.Type = throttleOf(origin).of
	case fault.Overloaded:
		e.Type = Throttling
	case fault.NotEnoughReplicas, fault.Unavailable, fault.CatalogUnavailable, fault.StaleCatalog, fault.DiskFull:
		e.Type = Unavailable
	default:
		e.Type = Internal
	}
	return e
}

// throttle is how the API tells of one kind of limit.
type throttle struct {
	of    Type
	limit string
}

func throttleOf(origin *fault.Error) throttle {
	switch origin.Metadata["limit"] {
	case "ceiling":
		return throttle{Throttling, "MaxOnDemandThroughputExceeded"}
	case "quota":
		return throttle{OverQuota, "AccountLimitExceeded"}
	default:
		return throttle{OverProvisioned, "ProvisionedThroughputExceeded"}
	}
}
