package fault

import "errors"

// Cause tells apart the errors of one reason that some door's protocol has its own words for.
type Cause string

// The causes.
const (
	AbsentOperand Cause = "absent_operand"
	OperandType   Cause = "operand_type"
	BadPath       Cause = "bad_path"
	TooManyDigits Cause = "digits"
	Overflow      Cause = "overflow"
	Underflow     Cause = "underflow"
	TooDeep       Cause = "nesting"
	ItemSize      Cause = "item_size"
	SameRow       Cause = "same_row"
	ReadSize      Cause = "read_size"
)

const causeKey = "cause"

// Because gives a new Error its cause, and returns it.
func (e *Error) Because(cause Cause) *Error {
	e.Metadata = map[string]string{causeKey: string(cause)}
	return e
}

// CauseOf returns the cause of err, or "" if it has none.
func CauseOf(err error) Cause {
	if known, ok := errors.AsType[*Error](err); ok {
		return Cause(known.Metadata[causeKey])
	}
	return ""
}
