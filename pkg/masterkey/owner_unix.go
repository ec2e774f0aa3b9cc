//go:build unix

package masterkey

import (
	"os"
	"syscall"
)

// copyOwner keeps a file that root has rotated readable by the nodes.
func copyOwner(file *os.File, like os.FileInfo) error {
	owner, ok := like.Sys().(*syscall.Stat_t)
	if !ok || os.Geteuid() != 0 {
		return nil
	}
	return file.Chown(int(owner.Uid), int(owner.Gid))
}
