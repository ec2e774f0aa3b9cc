package masterkey

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"
)

// FileName is the file's, in the secrets directory.
const FileName = "master.key"

const maxFileBytes = 1 << 20

// Keys is what a file holds: the current key, and then those that it has replaced, newest first.
type Keys []Key

// Current returns the key that wraps from now on.
func (keys Keys) Current() Key { return keys[0] }

// Find returns the key with an id.
func (keys Keys) Find(id string) (Key, bool) {
	if i := slices.IndexFunc(keys, func(k Key) bool { return k.ID == id }); i >= 0 {
		return keys[i], true
	}
	return Key{}, false
}

// A file is one JSON array, so that no part of one passes for the whole.
type storedKey struct {
	Label
	Created time.Time `json:"created"`
	Secret  []byte    `json:"secret"`
}

// Read returns a file's keys, of which there is at least one.
func Read(path string) (Keys, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("the master key cannot be read: %w", err)
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, maxFileBytes))
	if err != nil {
		return nil, fmt.Errorf("the master key cannot be read: %w", err)
	}
	// JSON's own errors quote the text.
	var stored []storedKey
	if json.Unmarshal(bytes.TrimPrefix(text, []byte("\ufeff")), &stored) != nil || len(stored) == 0 {
		return nil, fmt.Errorf("%s is not a whole master key file; copy it again", path)
	}
	keys := make(Keys, len(stored))
	for i, k := range stored {
		if keys[i] = (Key{k.Label, k.Created, k.Secret}); len(k.Secret) != secretBytes || k.ID != keys[i].hash() {
			return nil, fmt.Errorf("master key %d in %s does not match its id, so the file has been altered; copy it again", i+1, path)
		}
	}
	return keys, nil
}

// Create makes a file with one new key. It never replaces one.
func Create(path string) error {
	if err := write(path, Keys{newKey(rand.Text(), 1)}, nil); err != nil {
		return err
	}
	return flush(filepath.Dir(path))
}

// write makes a new file. If like is set, the file gets its owner and mode.
func write(path string, keys Keys, like os.FileInfo) error {
	stored := make([]storedKey, len(keys))
	for i, k := range keys {
		stored[i] = storedKey{k.Label, k.Created, k.secret}
	}
	text, err := json.MarshalIndent(stored, "", "  ")
	if err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	if _, err = file.Write(append(text, '\n')); err == nil && like != nil {
		err = errors.Join(copyOwner(file, like), file.Chmod(like.Mode().Perm()))
	}
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}

// Sync makes a file durable, as whatever copied it here may not have. Nothing may depend on its keys before that.
func Sync(path string) error {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	return errors.Join(flush(path), flush(filepath.Dir(path)))
}

// flush passes over what cannot be synced: a read-only mount, or a directory that may not be listed.
func flush(path string) error {
	file, err := os.Open(path)
	if err == nil {
		err = errors.Join(file.Sync(), file.Close())
	}
	for _, impossible := range []error{syscall.EROFS, syscall.EINVAL, errors.ErrUnsupported, os.ErrPermission} {
		if errors.Is(err, impossible) {
			return nil
		}
	}
	return err
}
