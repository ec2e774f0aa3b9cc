package serve

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"go.etcd.io/etcd/client/pkg/v3/fileutil"

	"github.com/hengedb/henge/cmd/henge/internal/supervisor"
	"github.com/hengedb/henge/pkg/durable"
)

// directory is the --dir of `henge up`. It holds:
//
//	lock        locked by the `henge up` that is running
//	nodes.json  the cluster's shape
//	secrets.id  which secrets it has run with, if any
//	audit.log   the first gateway's
//	backups/    those made through DynamoDB's API
//	run/        the pid files of --processes
//	etcd-1/, storage-1/, ...
type directory string

func (d directory) of(name string) string { return filepath.Join(string(d), name) }
func (d directory) runDir() string        { return d.of("run") }

const shapeFile = "nodes.json"

// shape returns what to run, given --nodes and --datacenters or 0.
func (d directory) shape(nodes, datacenters int) (shape, error) {
	var has shape
	text, err := os.ReadFile(d.of(shapeFile))
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return has, err
	case json.Unmarshal(text, &has) != nil || has.count(datacenterName(1)) == 0 || len(has.datacenters()) > maxDatacenters:
		return has, fmt.Errorf("%s should list the storage nodes; is %s a directory of `henge up`?", d.of(shapeFile), d)
	}
	wanted, err := has.grown(nodes, datacenters)
	if err != nil {
		return has, fmt.Errorf("%s %w", d, err)
	}
	return wanted, nil
}

// claim takes the directory for a cluster of that shape, until the result is closed or this process ends.
func (d directory) claim(shape shape) (io.Closer, error) {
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
	if err := d.record(shape); err != nil {
		lock.Close()
		return nil, err
	}
	// Only a supervisor that was killed leaves these behind.
	for _, service := range services {
		for number := 1; number <= len(shape.Nodes); number++ {
			os.Remove(supervisor.PIDFile(d.runDir(), instanceName(service, number)))
		}
	}
	return lock, nil
}

func (d directory) record(shape shape) error {
	text, err := json.Marshal(shape)
	if err != nil {
		return err
	}
	return writeIfChanged(d.of(shapeFile), text)
}

// writeIfChanged writes nothing that is there already, so that a cluster restarts on a full disk.
func writeIfChanged(path string, text []byte) error {
	if old, _ := os.ReadFile(path); bytes.Equal(old, text) {
		return nil
	}
	return durable.WriteFile(path, text)
}
