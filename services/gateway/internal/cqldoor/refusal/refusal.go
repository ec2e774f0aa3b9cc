// Package refusal is the errors of Cassandra's protocol.
package refusal

import (
	"fmt"

	"github.com/hengedb/henge/pkg/fault"
)

// Code is an error's number in the protocol.
type Code int32

// The codes.
const (
	Server          Code = 0x0000
	Protocol        Code = 0x000A
	BadCredentials  Code = 0x0100
	Unavailable     Code = 0x1000
	Overloaded      Code = 0x1001
	Bootstrapping   Code = 0x1002
	Truncate        Code = 0x1003
	WriteTimeout    Code = 0x1100
	ReadTimeout     Code = 0x1200
	ReadFailure     Code = 0x1300
	FunctionFailure Code = 0x1400
	WriteFailure    Code = 0x1500
	CASWriteUnknown Code = 0x1700
	Syntax          Code = 0x2000
	Unauthorized    Code = 0x2100
	InvalidRequest  Code = 0x2200
	Configuration   Code = 0x2300
	AlreadyExists   Code = 0x2400
	Unprepared      Code = 0x2500
)

// Error is a failure that has no fault.Reason of its own. Its message may quote the caller's values.
type Error struct {
	Code    Code
	Message string
	// Keyspace and Name say what exists already, or which function failed, and Arguments has the types of that's.
	Keyspace, Name string
	Arguments      []string
	// Answered and Required count replicas, and ID is that of the statement which is not prepared.
	Answered, Required int
	ID                 []byte

	origin *fault.Error
}

func (e *Error) Error() string { return e.Message }

// New returns an Error with a formatted message.
func New(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Invalid returns an InvalidRequest. It is a fault, so the core tries the request again if its table has changed.
func Invalid(format string, args ...any) error {
	return fault.New(fault.InvalidRequest, format, args...)
}
