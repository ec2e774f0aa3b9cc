package fault

import (
	"strings"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/protoadapt"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/hengedb/henge/pkg/api/hengev1"
)

const (
	domain       = "henge"
	reasonPrefix = "REASON_"
)

// Name is the reason as google.rpc.ErrorInfo and metrics spell it, such as "WRONG_TYPE".
func (e *Error) Name() string {
	return strings.TrimPrefix(e.Reason.String(), reasonPrefix)
}

// Code is the gRPC code that goes with the reason.
func (e *Error) Code() codes.Code {
	switch e.Reason {
	case InvalidRequest, WrongType, MissingKey, UnknownColumn, LimitExceeded, InvalidPageToken, RequestIDReused:
		return codes.InvalidArgument
	case KeyspaceNotFound, TableNotFound, NodeNotFound, IndexNotFound, RoleNotFound:
		return codes.NotFound
	case Unauthenticated:
		return codes.Unauthenticated
	case PermissionDenied:
		return codes.PermissionDenied
	case AlreadyExists:
		return codes.AlreadyExists
	case KeyspaceNotEmpty, NotEnoughNodes, ClockSkew, ConditionFailed, TransactionCancelled, IndexBuilding, Protected, TableRestoring:
		return codes.FailedPrecondition
	case NotEnoughReplicas, Unavailable, CatalogUnavailable, StaleCatalog:
		return codes.Unavailable
	case OutcomeUnknown:
		return codes.Unknown
	case Conflict:
		return codes.Aborted
	case Timeout:
		return codes.DeadlineExceeded
	case Overloaded, DiskFull, Throttled:
		return codes.ResourceExhausted
	case CursorExpired:
		return codes.OutOfRange
	case Corrupt:
		return codes.DataLoss
	default:
		return codes.Internal
	}
}

// GRPCStatus lets gRPC servers return an Error as it is.
func (e *Error) GRPCStatus() *status.Status {
	plain := status.New(e.Code(), e.validMessage())
	details := []protoadapt.MessageV1{&errdetails.ErrorInfo{Domain: domain, Reason: e.Name(), Metadata: e.Metadata}}
	if e.Reason == Throttled {
		details = append(details, &errdetails.RetryInfo{RetryDelay: durationpb.New(e.RetryAfter())})
	}
	for _, consumed := range e.Consumed {
		details = append(details, consumed)
	}
	detailed, err := plain.WithDetails(details...)
	if err != nil {
		return plain
	}
	return detailed
}

// FromStatus returns the Error that a gRPC call's error carries, if Henge gave it a reason.
func FromStatus(err error) (*Error, bool) {
	received := status.Convert(err)
	failure, found := &Error{Message: received.Message()}, false
	for _, detail := range received.Details() {
		switch detail := detail.(type) {
		case *errdetails.ErrorInfo:
			if detail.GetDomain() == domain {
				failure.Reason, failure.Metadata, found = Reason(hengev1.Reason_value[reasonPrefix+detail.GetReason()]), detail.GetMetadata(), true
			}
		case *hengev1.Consumed:
			failure.Consumed = append(failure.Consumed, detail)
		}
	}
	if !found {
		return nil, false
	}
	return failure, true
}

// Proto returns the Error as one item of a batch or stream carries it.
func (e *Error) Proto() *hengev1.Error {
	return &hengev1.Error{Code: uint32(e.Code()), Reason: e.Reason, Message: e.validMessage(), Metadata: e.Metadata, Consumed: e.Consumed}
}

// FromProto undoes Proto.
func FromProto(e *hengev1.Error) *Error {
	return &Error{Reason: e.GetReason(), Message: e.GetMessage(), Metadata: e.GetMetadata(), Consumed: e.GetConsumed()}
}

// validMessage guards against quoted input: a receiver rejects a protobuf string that is not UTF-8.
func (e *Error) validMessage() string {
	return strings.ToValidUTF8(e.Message, "\uFFFD")
}
