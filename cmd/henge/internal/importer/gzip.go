package importer

import (
	"compress/flate"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
)

// Past its first bytes, a file may unpack to so many times its size. Real rows reach a tenth of that,
// and a file made to keep its reader busy five times as much.
const (
	unpackedFreely = 16 << 20
	maxExpansion   = 200
)

var errBomb = fmt.Errorf("the gzip data unpacks to more than %d times its size; if you trust it, unpack it with gunzip first", maxExpansion)

func gzipped(content io.ReaderAt) bool {
	var magic [2]byte
	n, _ := content.ReadAt(magic[:], 0) // A failure shows again when the file is read.
	return string(magic[:n]) == "\x1f\x8b"
}

// unpacking reads all the members of a gzip file as one.
type unpacking struct {
	packed  *reading
	members *gzip.Reader
	done    int64
}

func (u *unpacking) Read(p []byte) (n int, err error) {
	if u.members == nil {
		u.members, err = gzip.NewReader(u.packed)
	}
	if err == nil {
		n, err = u.members.Read(p)
	}
	switch u.done += int64(n); {
	case u.done > unpackedFreely+maxExpansion*u.packed.done:
		return 0, errBomb
	case errors.Is(err, io.ErrUnexpectedEOF):
		return n, errors.New("the gzip data is cut short")
	case errors.Is(err, gzip.ErrChecksum), errors.Is(err, gzip.ErrHeader), errors.As(err, new(flate.CorruptInputError)):
		return n, fmt.Errorf("the gzip data is damaged: %w", err)
	default:
		return n, err
	}
}
