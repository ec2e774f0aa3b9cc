package encryption

import (
	"crypto/aes"
	"crypto/cipher"
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"github.com/cockroachdb/pebble/v2/vfs"
)

// maxWriteBytes bounds a file's buffer.
const maxWriteBytes = 256 << 10

var errInPlace = errors.New("an encrypted file cannot be written in place")

// keystream is one file's. Its key has been expanded, once, and it is safe for concurrent use.
type keystream struct{ block cipher.Block }

// apply encrypts or decrypts the bytes that lie at an offset of the contents.
func (k keystream) apply(to, from []byte, offset int64) {
	var counter [aes.BlockSize]byte
	binary.BigEndian.PutUint64(counter[8:], uint64(offset/aes.BlockSize))
	stream := cipher.NewCTR(k.block, counter[:])
	skipped := counter[:offset%aes.BlockSize]
	stream.XORKeyStream(skipped, skipped)
	stream.XORKeyStream(to, from)
}

// file does not embed raw, so that no method can be left to pass clear text through.
type file struct {
	raw vfs.File
	// stream is unset in a file that was empty when it was opened.
	stream keystream
	// unwritten is what is not yet on disk of the header. A file that gets no contents stays empty.
	unwritten     []byte
	read, written int64
	buffer        []byte
}

func (f *file) Read(p []byte) (int, error) {
	n, err := f.ReadAt(p, f.read)
	if f.read += int64(n); n > 0 && errors.Is(err, io.EOF) {
		err = nil
	}
	return n, err
}

func (f *file) ReadAt(p []byte, offset int64) (int, error) {
	if f.stream.block == nil {
		return 0, io.EOF
	}
	n, err := f.raw.ReadAt(p, headerBytes+offset)
	f.stream.apply(p[:n], p[:n], offset)
	return n, err
}

// Write leaves p as it is. Pebble would allow otherwise, but not every writer above this is Pebble's.
func (f *file) Write(p []byte) (written int, err error) {
	if f.stream.block == nil {
		return 0, errInPlace
	}
	for part := range slices.Chunk(p, maxWriteBytes) {
		if err := f.writeHeader(); err != nil {
			return written, err
		}
		f.buffer = slices.Grow(f.buffer[:0], len(part))[:len(part)]
		f.stream.apply(f.buffer, part, f.written)
		n, err := f.raw.Write(f.buffer)
		if written, f.written = written+n, f.written+int64(n); err != nil {
			return written, err
		}
	}
	return written, nil
}

func (f *file) writeHeader() error {
	if len(f.unwritten) == 0 {
		return nil
	}
	n, err := f.raw.Write(slices.Clone(f.unwritten))
	f.unwritten = f.unwritten[n:]
	return err
}

func (f *file) WriteAt([]byte, int64) (int, error) { return 0, errInPlace }

func (f *file) Preallocate(offset, length int64) error {
	return f.raw.Preallocate(headerBytes+offset, length)
}

func (f *file) Prefetch(offset, length int64) error {
	return f.raw.Prefetch(headerBytes+offset, length)
}
func (f *file) SyncTo(length int64) (bool, error) { return f.raw.SyncTo(headerBytes + length) }
func (f *file) Stat() (vfs.FileInfo, error)       { return withoutHeader(f.raw.Stat()) }
func (f *file) Sync() error                       { return f.raw.Sync() }
func (f *file) SyncData() error                   { return f.raw.SyncData() }
func (f *file) Close() error                      { return f.raw.Close() }

// Fd is the real one. Pebble only gives advice through it, and without one would not preallocate.
func (f *file) Fd() uintptr { return f.raw.Fd() }
