package supervisor

import "syscall"

// childAttributes keeps a terminal's Ctrl-C from the child, so that services stop in order. The
// parent-death signal reaches even a paused child, which cannot see its standard input close.
func childAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}
