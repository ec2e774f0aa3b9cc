package serve

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"go.etcd.io/etcd/client/pkg/v3/fileutil"

	"github.com/hengedb/henge/cmd/henge/internal/supervisor"
)

// directory is the --dir of `henge up`. It holds:
//
//	lock        locked by the `henge up` that is running
//	nodes       how many storage nodes the cluster has
//	run/        the pid files of --processes
//	etcd-1/, storage-1/, ...
type directory string

func (d directory) of(name string) string { return filepath.Join(string(d), name) }
func (d directory) runDir() string        { return d.of("run") }

// nodes returns how many storage nodes to run, given --nodes or 0.
func (d directory) nodes(asked int) (int, error) {
	text, err := os.ReadFile(d.of("nodes"))
	if errors.Is(err, fs.ErrNotExist) {
		return cmp.Or(asked, defaultNodes), nil
	}
	if err != nil {
		return 0, err
	}
	has, err := strconv.Atoi(strings.TrimSpace(string(text)))
	if err != nil || has < 1 || has > maxNodes {
		return 0, fmt.Errorf("%s should hold the number of storage nodes; is %s a directory of `henge up`?", d.of("nodes"), d)
	}
	if asked != 0 && asked < has {
		return 0, fmt.Errorf("%s has %d storage nodes, and running only %d would leave replicas out; drop --nodes, or choose another --dir", d, has, asked)
	}
	return cmp.Or(asked, has), nil
}

// claim takes the directory for a cluster of that many nodes, until the result is closed or this
// process ends.
func (d directory) claim(nodes int) (io.Closer, error) {
	if err := os.MkdirAll(string(d), 0o700); err != nil {
		return nil, err
	}
	lock, err := fileutil.TryLockFile(d.of("lock"), os.O_WRONLY|os.O_CREATE, 0o600)
	if errors.Is(err, fileutil.ErrLocked) {
		return nil, fmt.Errorf("another `henge up` is using %s; stop that, or choose another --dir", d)
	}
	if err != nil {
		return nil, err
	}
	if err := d.recordNodes(nodes); err != nil {
		lock.Close()
		return nil, err
	}
	// Only a supervisor that was killed leaves these behind.
	for _, service := range services {
		for number := 1; number <= nodes; number++ {
			os.Remove(supervisor.PIDFile(d.runDir(), instanceName(service, number)))
		}
	}
	return lock, nil
}

func (d directory) recordNodes(nodes int) error {
	// Synced before the rename, so that a crash leaves the old number or the new one.
	file, err := os.Create(d.of("nodes.new"))
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(file, nodes)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), d.of("nodes"))
}
