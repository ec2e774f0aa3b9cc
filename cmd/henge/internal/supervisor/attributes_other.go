//go:build !linux

package supervisor

import "syscall"

// childAttributes keeps a terminal's Ctrl-C from the child, so that services stop in order.
func childAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true}
}

// scheduleInBatches has no equivalent here.
func scheduleInBatches() {}
