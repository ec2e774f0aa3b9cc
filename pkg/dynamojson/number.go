package dynamojson

import (
	"fmt"
	"regexp"

	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/value"
)

// NumberRefusals has DynamoDB's words for a number that it cannot hold.
var NumberRefusals = map[fault.Cause]Invalid{
	fault.TooManyDigits: "Attempting to store more than 38 significant digits in a Number",
	fault.Overflow:      "Number overflow. Attempting to store a number with magnitude larger than supported range",
	fault.Underflow:     "Number underflow. Attempting to store a number with magnitude smaller than supported range",
}

var numberForm = regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$`)

// ParseNumber never rounds. Its error is an Invalid.
func ParseNumber(text string) (value.Value, error) {
	v, err := value.Parse(value.Number, text)
	switch refusal, known := NumberRefusals[fault.CauseOf(err)]; {
	case known:
		return nil, refusal
	case fault.Is(err, fault.LimitExceeded):
		return nil, NumberRefusals[fault.TooManyDigits]
	case text == "":
		return nil, Invalid("The parameter cannot be converted to a numeric value")
	// Text that is already canonical needs no other check.
	case err != nil, string(v.Bytes()) != text && !numberForm.MatchString(text):
		return nil, Invalid(fmt.Sprintf("The parameter cannot be converted to a numeric value: %.200s", text))
	default:
		return v, nil
	}
}
