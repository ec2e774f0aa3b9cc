package observation

import (
	"fmt"
	"log/slog"
	"runtime"
	"runtime/debug"

	"github.com/hengedb/henge/pkg/fault"
)

// Survive is deferred, and turns a panic into an error with that reason.
func Survive(log *slog.Logger, reason fault.Reason, err *error) {
	cause := recover()
	if cause == nil {
		return
	}
	// Any other cause might quote a value.
	if _, ok := cause.(runtime.Error); !ok {
		cause = fmt.Sprintf("%T", cause)
	}
	log.Error("a door panicked", "cause", cause, "stack", string(debug.Stack()))
	*err = fault.New(reason, "the gateway met a bug, and its log has the details; a write may have taken effect")
}
