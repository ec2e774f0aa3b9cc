package secrets

import (
	"crypto/rand"
	"errors"
	"os"

	"github.com/hengedb/henge/pkg/durable"
)

// file is the contents for one of a directory's names.
type file struct {
	name string
	text []byte
}

// create makes a synced file that only its owner can read. It fails if the path exists, and then leaves that alone.
func create(path string, text []byte) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = f.Write(text)
	if err = errors.Join(err, f.Sync(), f.Close()); err != nil {
		os.Remove(path)
	}
	return err
}

// replace puts the files in place in their order, and only once all are on the disk.
func (d Dir) replace(files ...file) error {
	suffix := ".new-" + rand.Text()
	for _, f := range files {
		defer os.Remove(d.Path(f.name + suffix))
		if err := create(d.Path(f.name+suffix), f.text); err != nil {
			return err
		}
		inherit(d.Path(f.name+suffix), d.Path(f.name))
	}
	for _, f := range files {
		if err := os.Rename(d.Path(f.name+suffix), d.Path(f.name)); err != nil {
			return err
		}
		if err := durable.Sync(string(d)); err != nil {
			return err
		}
	}
	return nil
}
