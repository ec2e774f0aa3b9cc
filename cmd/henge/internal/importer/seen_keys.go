package importer

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"hash"
	"os"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/bloom"

	"github.com/hengedb/henge/cmd/henge/internal/rowfile"
)

// The memory for a file's first keys, and what each takes beyond its own bytes.
const (
	seenKeysBytes = 4 << 20
	seenKeyCost   = 64
)

// digestBytes is enough that no two keys ever share one.
const digestBytes = 16

// seenKeys remembers where each key first appeared. Those that do not fit in memory go to a scratch
// store on disk. The zero value is ready.
type seenKeys struct {
	memory map[string]rowfile.Position
	bytes  int

	directory string
	disk      *pebble.DB
	// disguise keeps the keys themselves off the disk, which may be a gateway's.
	disguise hash.Hash
}

// add records a key. If it was seen before, it returns where.
func (s *seenKeys) add(key []byte, at rowfile.Position) (earlier rowfile.Position, repeated bool, err error) {
	if earlier, repeated = s.memory[string(key)]; repeated {
		return earlier, true, nil
	}
	if s.bytes >= seenKeysBytes {
		return s.addOnDisk(key, at)
	}
	if s.memory == nil {
		s.memory = map[string]rowfile.Position{}
	}
	s.memory[string(key)] = at
	s.bytes += len(key) + seenKeyCost
	return earlier, false, nil
}

func (s *seenKeys) addOnDisk(key []byte, at rowfile.Position) (earlier rowfile.Position, repeated bool, err error) {
	if s.disk == nil {
		if err := s.openDisk(); err != nil {
			return earlier, false, err
		}
	}
	s.disguise.Reset()
	s.disguise.Write(key)
	key = s.disguise.Sum(nil)[:digestBytes]
	stored, closer, err := s.disk.Get(key)
	if errors.Is(err, pebble.ErrNotFound) {
		position := binary.AppendVarint(binary.AppendVarint(nil, at.Line), at.Item)
		return earlier, false, s.disk.Set(key, append(position, at.File...), pebble.NoSync)
	}
	if err != nil {
		return earlier, false, err
	}
	defer closer.Close()
	line, size := binary.Varint(stored)
	item, more := binary.Varint(stored[size:])
	return rowfile.Position{File: string(stored[size+more:]), Line: line, Item: item}, true, nil
}

func (s *seenKeys) openDisk() (err error) {
	if s.directory, err = os.MkdirTemp("", "henge-import-keys-"); err != nil {
		return err
	}
	s.disguise = hmac.New(sha256.New, []byte(rand.Text()))
	options := &pebble.Options{DisableWAL: true, MemTableSize: 4 << 20, CacheSize: 16 << 20, Logger: quiet{pebble.DefaultLogger}}
	// Nearly every lookup is for a key that is not there.
	options.Levels[0].FilterPolicy = bloom.FilterPolicy(10)
	s.disk, err = pebble.Open(s.directory, options)
	return err
}

func (s *seenKeys) close() {
	if s.disk != nil {
		s.disk.Close()
	}
	if s.directory != "" {
		os.RemoveAll(s.directory)
	}
}

type quiet struct{ pebble.Logger }

func (quiet) Infof(string, ...any) {}
