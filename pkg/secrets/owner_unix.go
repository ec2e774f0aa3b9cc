//go:build unix

package secrets

import (
	"os"
	"syscall"
)

// inherit gives a new file the owner and mode of the one that it replaces, so that a renewal by root locks no server out.
func inherit(path, old string) {
	info, err := os.Stat(old)
	if err != nil {
		return
	}
	// Where the owner cannot be kept, the file stays private.
	if stat := info.Sys().(*syscall.Stat_t); os.Chown(path, int(stat.Uid), int(stat.Gid)) == nil {
		_ = os.Chmod(path, info.Mode().Perm())
	}
}
