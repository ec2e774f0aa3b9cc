package refusal

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/fault"
)

func TestAWriteThatMayHaveBeenMadeGetsNoCodeThatDriversRetry(t *testing.T) {
	for _, err := range []error{
		fault.New(fault.OutcomeUnknown, ""), fault.New(fault.Timeout, ""), fault.New(fault.Internal, ""), fault.New(fault.Corrupt, ""),
		context.DeadlineExceeded, errors.New("of unknown origin"),
	} {
		require.Contains(t, []Code{WriteTimeout, WriteFailure}, From(err, Writing).Code, "%v", fault.From(err).Name())
	}
}

func TestOnlyABugIsAServerError(t *testing.T) {
	for number, name := range hengev1.Reason_name {
		if reason := fault.Reason(number); reason != 0 && reason != fault.Internal {
			refused := From(fault.New(reason, "why"), Reading)
			require.NotEqual(t, Server, refused.Code, name)
			require.Equal(t, reason, refused.Fault().Reason)
			require.Less(t, refused.Answered, refused.Required, "drivers retry a read that had enough answers")
		}
	}
}
