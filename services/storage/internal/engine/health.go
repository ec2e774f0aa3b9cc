package engine

import (
	"sync/atomic"

	"github.com/hengedb/henge/pkg/fault"
)

// ErrFull refuses a user's write.
var ErrFull = fault.New(fault.DiskFull, "storage nodes have no disk space left, and nothing was changed; free some, drop a table, or add nodes. `henge status` names them")

type health struct {
	full, damaged atomic.Bool
}

// Full reports whether the disk has too little space left for users' writes.
func (e *Engine) Full() bool { return e.health.full.Load() }

// Damaged reports whether a corrupt file has been found.
func (e *Engine) Damaged() bool { return e.health.damaged.Load() }
