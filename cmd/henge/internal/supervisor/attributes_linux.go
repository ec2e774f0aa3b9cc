package supervisor

import (
	"syscall"

	"golang.org/x/sys/unix"
)

// childAttributes keeps a terminal's Ctrl-C from the child, so that services stop in order. The
// parent-death signal reaches even a paused child, which cannot see its standard input close.
func childAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}

// scheduleInBatches keeps what this thread forks from preempting its siblings whenever a message
// wakes it. On shared cores each then finds several waiting. It is only a hint, and may be refused.
func scheduleInBatches() {
	if current, err := unix.SchedGetAttr(0, 0); err == nil && current.Policy == unix.SCHED_NORMAL {
		_ = unix.SchedSetAttr(0, &unix.SchedAttr{Policy: unix.SCHED_BATCH, Nice: current.Nice}, 0)
	}
}
