package importer

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/bloom"

	"github.com/hengedb/henge/cmd/henge/internal/rowfile"
	"github.com/hengedb/henge/cmd/henge/internal/tabledef"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/value"
)

// primaryKey returns bytes that are equal for two rows exactly when the table takes them for one.
func primaryKey(table *tabledef.Table, row tabledef.Row) ([]byte, error) {
	names := table.Key
	if onlyStatic(table, row) {
		names = table.GetPartitionKey()
	}
	var key []byte
	for _, name := range names {
		v := row[name]
		if v.Kind() == value.Any || v.Kind() == value.Null {
			return nil, fmt.Errorf("the key column %.80q has no value", name)
		}
		key = value.AppendSortKey(key, v)
	}
	return key, nil
}

// onlyStatic reports whether the row stands for a partition's static columns alone.
func onlyStatic(table *tabledef.Table, row tabledef.Row) bool {
	return !slices.ContainsFunc(table.Sort(), func(name string) bool { return row[name] != nil }) &&
		slices.ContainsFunc(table.GetColumns(), (*hengev1.Column).GetIsStatic)
}

// seenKeys remembers where each key first appeared, in a scratch store on disk.
type seenKeys struct {
	directory string
	store     *pebble.DB
}

func openSeenKeys() (*seenKeys, error) {
	directory, err := os.MkdirTemp("", "henge-import-keys-")
	if err != nil {
		return nil, err
	}
	options := &pebble.Options{DisableWAL: true, MemTableSize: 8 << 20, CacheSize: 32 << 20, Logger: quiet{pebble.DefaultLogger}}
	// Nearly every lookup is for a key that is not there.
	options.Levels[0].FilterPolicy = bloom.FilterPolicy(10)
	store, err := pebble.Open(directory, options)
	if err != nil {
		os.RemoveAll(directory)
		return nil, err
	}
	return &seenKeys{directory, store}, nil
}

// add records a key. If it was seen before, it returns where.
func (s *seenKeys) add(key []byte, at rowfile.Position) (earlier rowfile.Position, repeated bool, err error) {
	stored, closer, err := s.store.Get(key)
	if errors.Is(err, pebble.ErrNotFound) {
		position := binary.AppendVarint(binary.AppendVarint(nil, at.Line), at.Item)
		return earlier, false, s.store.Set(key, position, pebble.NoSync)
	}
	if err != nil {
		return earlier, false, err
	}
	defer closer.Close()
	line, size := binary.Varint(stored)
	item, _ := binary.Varint(stored[size:])
	return rowfile.Position{Line: line, Item: item}, true, nil
}

func (s *seenKeys) close() {
	s.store.Close()
	os.RemoveAll(s.directory)
}

type quiet struct{ pebble.Logger }

func (quiet) Infof(string, ...any) {}
