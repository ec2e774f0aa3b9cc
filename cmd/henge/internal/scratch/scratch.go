// Package scratch makes temporary files for rows. The console makes them on a gateway, whose disk must hold none in the clear.
package scratch

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"encoding/binary"
	"fmt"
	"os"
)

// File is written from its start, and read anywhere. It has no name, so nothing is left behind however the process ends,
// and its key is only in memory.
type File struct {
	file   *os.File
	block  cipher.Block
	writer cipher.StreamWriter
}

// New makes one in TMPDIR.
func New() (*File, error) {
	key := make([]byte, 32)
	_, _ = rand.Read(key) // It never fails.
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	file, err := os.CreateTemp("", "henge-")
	if err != nil {
		return nil, fmt.Errorf("a temporary file is needed; point TMPDIR at a directory that may be written: %w", err)
	}
	os.Remove(file.Name())
	f := &File{file: file, block: block}
	f.writer = cipher.StreamWriter{S: f.streamAt(0), W: file}
	return f, nil
}

func (f *File) streamAt(offset int64) cipher.Stream {
	counter := binary.BigEndian.AppendUint64(make([]byte, aes.BlockSize-8), uint64(offset/aes.BlockSize))
	stream, passed := cipher.NewCTR(f.block, counter), make([]byte, offset%aes.BlockSize)
	stream.XORKeyStream(passed, passed)
	return stream
}

// Write appends. After a failure, no more may be written.
func (f *File) Write(p []byte) (int, error) { return f.writer.Write(p) }

// ReadAt implements io.ReaderAt.
func (f *File) ReadAt(p []byte, offset int64) (int, error) {
	n, err := f.file.ReadAt(p, offset)
	if n > 0 {
		f.streamAt(offset).XORKeyStream(p[:n], p[:n])
	}
	return n, err
}

// Close gives back its room.
func (f *File) Close() error { return f.file.Close() }
