// Package refusal has the errors of DynamoDB's API, by the types and in the words that its SDKs and their users know.
package refusal

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"

	"github.com/hengedb/henge/pkg/dynamojson"
	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/schema"
)

// Type is an error's name in the API.
type Type string

// The types.
const (
	AccessDenied        Type = "AccessDeniedException"
	BackupInUse         Type = "BackupInUseException"
	BackupNotFound      Type = "BackupNotFoundException"
	BackupsUnavailable  Type = "ContinuousBackupsUnavailableException"
	ConditionFailed     Type = "ConditionalCheckFailedException"
	Duplicate           Type = "DuplicateItemException"
	ExpiredIterator     Type = "ExpiredIteratorException"
	IncompleteSignature Type = "IncompleteSignatureException"
	InUse               Type = "ResourceInUseException"
	Internal            Type = "InternalServerError"
	InvalidSignature    Type = "InvalidSignatureException"
	LimitExceeded       Type = "LimitExceededException"
	MissingToken        Type = "MissingAuthenticationTokenException"
	NotFound            Type = "ResourceNotFoundException"
	OverProvisioned     Type = "ProvisionedThroughputExceededException"
	OverQuota           Type = "RequestLimitExceeded"
	Serialization       Type = "SerializationException"
	TableExists         Type = "TableAlreadyExistsException"
	TableInUse          Type = "TableInUseException"
	TableNotFound       Type = "TableNotFoundException"
	Throttling          Type = "ThrottlingException"
	TokenReused         Type = "IdempotentParameterMismatchException"
	TooLarge            Type = "RequestEntityTooLargeException"
	TransactionCanceled Type = "TransactionCanceledException"
	TransactionConflict Type = "TransactionConflictException"
	Trimmed             Type = "TrimmedDataAccessException"
	Unavailable         Type = "ServiceUnavailable"
	UnknownOperation    Type = "UnknownOperationException"
	UnrecognizedClient  Type = "UnrecognizedClientException"
	Validation          Type = "ValidationException"
)

// Error is a failed request, or a failed item of one.
type Error struct {
	Type    Type
	Message string
	// Item is the one that made a condition false, if it was asked for.
	Item schema.Row
	// Reasons has one for each item of a cancelled transaction: nil if it was not at fault.
	Reasons []*Error

	// origin is the core's error that this stands for, if there is one.
	origin *fault.Error
}

// New returns an Error with a formatted message.
func New(of Type, format string, args ...any) *Error {
	return &Error{Type: of, Message: fmt.Sprintf(format, args...)}
}

// Unauthenticated returns an Error that counts as a failed login.
func Unauthenticated(of Type, message string) *Error {
	return &Error{Type: of, Message: message, origin: &fault.Error{Reason: fault.Unauthenticated, Message: message}}
}

// Invalid returns a ValidationException.
func Invalid(format string, args ...any) error { return New(Validation, format, args...) }

// Parameter returns a ValidationException of the kind that blames a parameter's value.
func Parameter(format string, args ...any) error {
	return Invalid(dynamojson.BadParameter+format, args...)
}

// Canceled returns the error of a transaction whose items have these reasons.
func Canceled(reasons []*Error) error {
	codes := make([]string, len(reasons))
	for i, reason := range reasons {
		codes[i] = reason.Code()
	}
	canceled := New(TransactionCanceled, "Transaction cancelled, please refer cancellation reasons for specific reasons [%s]", strings.Join(codes, ", "))
	canceled.Reasons, canceled.origin = reasons, fault.New(fault.TransactionCancelled, "%s", canceled.Message)
	return canceled
}

func (e *Error) Error() string { return e.Message }

// Unwrap makes the door's own refusals invalid requests, for which the core looks for a newer definition of the table.
func (e *Error) Unwrap() error {
	return cmp.Or(e.origin, &fault.Error{Reason: fault.InvalidRequest, Message: e.Message})
}

// Status is the response's.
func (e *Error) Status() int {
	switch e.Type {
	case Internal:
		return http.StatusInternalServerError
	case Unavailable:
		return http.StatusServiceUnavailable
	case TooLarge:
		return http.StatusRequestEntityTooLarge
	default:
		return http.StatusBadRequest
	}
}

// Code is the error's name as one item of a batch or a transaction. That of nil is "None".
func (e *Error) Code() string {
	switch {
	case e == nil:
		return "None"
	case e.Type == Validation:
		return "ValidationError"
	case e.Type == Throttling:
		return "ThrottlingError"
	case e.Type == Unavailable:
		return string(Internal)
	default:
		return strings.TrimSuffix(string(e.Type), "Exception")
	}
}
