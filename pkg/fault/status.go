package fault

import (
	"strings"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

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
	case KeyspaceNotFound, TableNotFound, NodeNotFound:
		return codes.NotFound
	case AlreadyExists:
		return codes.AlreadyExists
	case KeyspaceNotEmpty, NotEnoughNodes, ClockSkew, ConditionFailed, TransactionCancelled:
		return codes.FailedPrecondition
	case NotEnoughReplicas, Unavailable, CatalogUnavailable, StaleCatalog:
		return codes.Unavailable
	case OutcomeUnknown:
		return codes.Unknown
	case Conflict:
		return codes.Aborted
	case Timeout:
		return codes.DeadlineExceeded
	case Overloaded, DiskFull:
		return codes.ResourceExhausted
	case Corrupt:
		return codes.DataLoss
	default:
		return codes.Internal
	}
}

// GRPCStatus lets gRPC servers return an Error as it is.
func (e *Error) GRPCStatus() *status.Status {
	plain := status.New(e.Code(), e.validMessage())
	detailed, err := plain.WithDetails(&errdetails.ErrorInfo{Domain: domain, Reason: e.Name(), Metadata: e.Metadata})
	if err != nil {
		return plain
	}
	return detailed
}

// FromStatus returns the Error that a gRPC call's error carries, if Henge gave it a reason.
func FromStatus(err error) (*Error, bool) {
	received := status.Convert(err)
	for _, detail := range received.Details() {
		if info, ok := detail.(*errdetails.ErrorInfo); ok && info.GetDomain() == domain {
			reason := Reason(hengev1.Reason_value[reasonPrefix+info.GetReason()])
			return &Error{Reason: reason, Message: received.Message(), Metadata: info.GetMetadata()}, true
		}
	}
	return nil, false
}

// Proto returns the Error as one item of a batch or stream carries it.
func (e *Error) Proto() *hengev1.Error {
	return &hengev1.Error{Code: uint32(e.Code()), Reason: e.Reason, Message: e.validMessage(), Metadata: e.Metadata}
}

// FromProto undoes Proto.
func FromProto(e *hengev1.Error) *Error {
	return &Error{Reason: e.GetReason(), Message: e.GetMessage(), Metadata: e.GetMetadata()}
}

// validMessage guards against quoted input: a receiver rejects a protobuf string that is not UTF-8.
func (e *Error) validMessage() string {
	return strings.ToValidUTF8(e.Message, "\uFFFD")
}
