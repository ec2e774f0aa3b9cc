// Package fault is the one error type that crosses service boundaries: a reason for programs and a
// message for people.
package fault

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/hengedb/henge/pkg/api/hengev1"
)

// Reason says why a request failed. proto/henge/v1/error.proto describes each.
type Reason = hengev1.Reason

// The reasons, by shorter names.
const (
	InvalidRequest       = hengev1.Reason_REASON_INVALID_REQUEST
	WrongType            = hengev1.Reason_REASON_WRONG_TYPE
	MissingKey           = hengev1.Reason_REASON_MISSING_KEY
	UnknownColumn        = hengev1.Reason_REASON_UNKNOWN_COLUMN
	LimitExceeded        = hengev1.Reason_REASON_LIMIT_EXCEEDED
	InvalidPageToken     = hengev1.Reason_REASON_INVALID_PAGE_TOKEN
	KeyspaceNotFound     = hengev1.Reason_REASON_KEYSPACE_NOT_FOUND
	TableNotFound        = hengev1.Reason_REASON_TABLE_NOT_FOUND
	AlreadyExists        = hengev1.Reason_REASON_ALREADY_EXISTS
	KeyspaceNotEmpty     = hengev1.Reason_REASON_KEYSPACE_NOT_EMPTY
	NotEnoughNodes       = hengev1.Reason_REASON_NOT_ENOUGH_NODES
	ClockSkew            = hengev1.Reason_REASON_CLOCK_SKEW
	NotEnoughReplicas    = hengev1.Reason_REASON_NOT_ENOUGH_REPLICAS
	Unavailable          = hengev1.Reason_REASON_UNAVAILABLE
	CatalogUnavailable   = hengev1.Reason_REASON_CATALOG_UNAVAILABLE
	StaleCatalog         = hengev1.Reason_REASON_STALE_CATALOG
	OutcomeUnknown       = hengev1.Reason_REASON_OUTCOME_UNKNOWN
	Timeout              = hengev1.Reason_REASON_TIMEOUT
	Overloaded           = hengev1.Reason_REASON_OVERLOADED
	Corrupt              = hengev1.Reason_REASON_CORRUPT
	Internal             = hengev1.Reason_REASON_INTERNAL
	ConditionFailed      = hengev1.Reason_REASON_CONDITION_FAILED
	TransactionCancelled = hengev1.Reason_REASON_TRANSACTION_CANCELLED
	Conflict             = hengev1.Reason_REASON_CONFLICT
	RequestIDReused      = hengev1.Reason_REASON_REQUEST_ID_REUSED
	DiskFull             = hengev1.Reason_REASON_DISK_FULL
	NodeNotFound         = hengev1.Reason_REASON_NODE_NOT_FOUND
	Throttled            = hengev1.Reason_REASON_THROTTLED
	IndexNotFound        = hengev1.Reason_REASON_INDEX_NOT_FOUND
	IndexBuilding        = hengev1.Reason_REASON_INDEX_BUILDING
	CursorExpired        = hengev1.Reason_REASON_CURSOR_EXPIRED
	Protected            = hengev1.Reason_REASON_PROTECTED
	Unauthenticated      = hengev1.Reason_REASON_UNAUTHENTICATED
	PermissionDenied     = hengev1.Reason_REASON_PERMISSION_DENIED
	RoleNotFound         = hengev1.Reason_REASON_ROLE_NOT_FOUND
	TableRestoring       = hengev1.Reason_REASON_TABLE_RESTORING
)

// Error is a failed request. Its message may quote the caller's values, so it goes to the caller
// and never into a log or a span. It is not changed once it has been returned.
type Error struct {
	Reason   Reason
	Message  string
	Metadata map[string]string
	// Consumed is what the request cost nonetheless.
	Consumed []*hengev1.Consumed
}

// New returns an Error with a formatted message.
func New(reason Reason, format string, args ...any) *Error {
	return &Error{Reason: reason, Message: fmt.Sprintf(format, args...)}
}

func (e *Error) Error() string { return e.Message }

// From returns err, which is not nil, as an Error whose message includes any context wrapped around
// it. An error of unknown origin is Internal.
func From(err error) *Error {
	var known *Error
	switch {
	case errors.As(err, &known):
		return &Error{Reason: known.Reason, Message: err.Error(), Metadata: known.Metadata, Consumed: known.Consumed}
	case errors.Is(err, context.DeadlineExceeded), errors.Is(err, context.Canceled):
		return New(Timeout, "the request ran out of time; retry it, or allow it longer")
	default:
		return New(Internal, "%v", err)
	}
}

// Is reports whether err is an Error with one of the reasons.
func Is(err error, reasons ...Reason) bool {
	if err == nil {
		return false
	}
	if known, ok := errors.AsType[*Error](err); ok {
		for _, reason := range reasons {
			if known.Reason == reason {
				return true
			}
		}
	}
	return false
}

// Transient reports whether the same request may succeed if it is sent again.
func Transient(err error) bool {
	return Is(err, NotEnoughReplicas, Unavailable, CatalogUnavailable, StaleCatalog, OutcomeUnknown, Timeout, Overloaded, Throttled)
}

// RetryAfterMillis is the metadata key by which a Throttled error says when to retry.
const RetryAfterMillis = "retry_after_millis"

// RetryAfter returns how long a throttled caller should wait, and 0 for any other error.
func (e *Error) RetryAfter() time.Duration {
	millis, _ := strconv.ParseInt(e.Metadata[RetryAfterMillis], 10, 64)
	return time.Duration(millis) * time.Millisecond
}
