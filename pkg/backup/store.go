// Package backup takes backups and restores them, for the command line and for DynamoDB's calls.
//
// A backup is a folder in a Store. Its manifest lists the other files, each named by its SHA-256: one with the
// definitions, and the parts of each table's rows. docs/backups.md has the format.
package backup

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/hengedb/henge/pkg/durable"
)

// Store holds backups. It prints as its users name it.
type Store interface {
	fmt.Stringer
	// Put replaces a file whole, and durably.
	Put(ctx context.Context, backup, file string, contents []byte) error
	// Open fails with fs.ErrNotExist if there is no such file.
	Open(ctx context.Context, backup, file string) (io.ReadCloser, error)
	// Folders returns the names of all that might be backups.
	Folders(ctx context.Context) ([]string, error)
	// Delete removes a folder.
	Delete(ctx context.Context, backup string) error
}

// maxFileBytes bounds what is read of a file, and what it may unpack to. It is far over any that is written.
const maxFileBytes = 256 << 20

func get(ctx context.Context, store Store, backup, file string) ([]byte, error) {
	opened, err := store.Open(ctx, backup, file)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	return io.ReadAll(io.LimitReader(opened, maxFileBytes))
}

// Directory is a Store on this machine. Only its owner can read what is put there.
type Directory string

func (d Directory) String() string { return string(d) }

// Put implements Store.
func (d Directory) Put(_ context.Context, backup, file string, contents []byte) error {
	if err := durable.MkdirAll(filepath.Join(string(d), backup)); err != nil {
		return err
	}
	return durable.WriteFile(filepath.Join(string(d), backup, file), contents)
}

// Open implements Store.
func (d Directory) Open(_ context.Context, backup, file string) (io.ReadCloser, error) {
	return os.Open(filepath.Join(string(d), backup, file))
}

// Folders implements Store.
func (d Directory) Folders(context.Context) (names []string, _ error) {
	entries, err := os.ReadDir(string(d))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names, err
}

// Delete implements Store.
func (d Directory) Delete(_ context.Context, backup string) error {
	return os.RemoveAll(filepath.Join(string(d), backup))
}
