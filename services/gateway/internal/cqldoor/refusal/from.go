package refusal

import (
	"cmp"
	"errors"
	"strconv"

	"github.com/hengedb/henge/pkg/fault"
)

// Work is what a request was doing when it failed.
type Work int

// The kinds of work. Other is a change of the schema, or anything before a statement runs.
const (
	Other Work = iota
	Reading
	Writing
)

// From returns any error, but for nil, as the protocol has it.
//
// Drivers send a request again, even an increment, after Unavailable, Overloaded, Bootstrapping or Server. So a write
// gets those only if it has changed nothing, and otherwise WriteTimeout or WriteFailure, which they leave to the caller.
func From(err error, work Work) *Error {
	if known, ok := errors.AsType[*Error](err); ok {
		return known
	}
	origin := fault.From(err)
	e := &Error{Code: codeOf(origin.Reason, work), Message: origin.Message, origin: origin}
	e.Answered, _ = strconv.Atoi(cmp.Or(origin.Metadata["answered"], origin.Metadata["replicas"]))
	e.Required, _ = strconv.Atoi(origin.Metadata["required"])
	e.Required = max(e.Required, e.Answered+1)
	return e
}

// Login is From for a failed login, the one place where drivers expect BadCredentials.
func Login(err error) *Error {
	e := From(err, Other)
	if e.Code == Unauthorized {
		e.Code = BadCredentials
	}
	return e
}

func codeOf(reason fault.Reason, work Work) Code {
	by := func(other, reading, writing Code) Code { return [...]Code{other, reading, writing}[work] }
	switch reason {
	case fault.InvalidRequest, fault.WrongType, fault.MissingKey, fault.UnknownColumn, fault.LimitExceeded, fault.ClockSkew,
		fault.KeyspaceNotFound, fault.TableNotFound, fault.IndexNotFound, fault.NodeNotFound, fault.RoleNotFound, fault.AlreadyExists, fault.KeyspaceNotEmpty,
		fault.Protected, fault.ConditionFailed, fault.TransactionCancelled, fault.RequestIDReused, fault.CursorExpired, fault.InvalidPageToken:
		return InvalidRequest
	case fault.Unauthenticated, fault.PermissionDenied:
		return Unauthorized
	case fault.NotEnoughNodes:
		return by(Configuration, Unavailable, Unavailable)
	case fault.NotEnoughReplicas, fault.Unavailable, fault.CatalogUnavailable, fault.StaleCatalog:
		return Unavailable
	case fault.Overloaded, fault.Throttled, fault.Conflict:
		return Overloaded
	case fault.OutcomeUnknown, fault.Timeout:
		return by(WriteTimeout, ReadTimeout, WriteTimeout)
	case fault.TableRestoring:
		return InvalidRequest
	case fault.IndexBuilding:
		return by(InvalidRequest, ReadFailure, InvalidRequest)
	case fault.Corrupt, fault.DiskFull:
		return by(Server, ReadFailure, WriteFailure)
	default:
		return by(Server, Server, WriteFailure)
	}
}

// Fault returns the error as spans and metrics count it.
func (e *Error) Fault() *fault.Error {
	if e.origin != nil {
		return e.origin
	}
	reason := fault.InvalidRequest
	switch e.Code {
	case Server:
		reason = fault.Internal
	case Unavailable, Bootstrapping:
		reason = fault.Unavailable
	case Overloaded:
		reason = fault.Overloaded
	case AlreadyExists:
		reason = fault.AlreadyExists
	case Unauthorized:
		reason = fault.PermissionDenied
	case Unprepared:
		reason = fault.StaleCatalog
	}
	return &fault.Error{Reason: reason, Message: e.Message}
}
