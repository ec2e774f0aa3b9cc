package backup

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"time"

	"github.com/hengedb/henge/pkg/fault"
	"github.com/hengedb/henge/pkg/limits"
)

const (
	format       = 1
	manifestFile = "manifest.json"
	// A name begins with its time, so names sort by age.
	nameLayout = "20060102T150405.000Z"
)

var (
	namePattern   = regexp.MustCompile(`^\d{8}T\d{6}\.\d{3}Z-[0-9a-f]{8}$`)
	digestPattern = regexp.MustCompile(`^[0-9a-f]{64}$`)
)

// ErrNotFound is wrapped by the error for a backup that is not there.
var ErrNotFound = errors.New("no such backup")

// Manifest describes a backup. It is never encrypted, and so holds only names from the schema, and counts.
type Manifest struct {
	Name string `json:"name"`
	// Label is what a caller of DynamoDB's API has called it.
	Label   string    `json:"label,omitempty"`
	Cluster string    `json:"cluster"`
	Taken   time.Time `json:"taken"`
	// Until it is complete, Updated shows that it is still being written.
	Complete bool      `json:"complete"`
	Updated  time.Time `json:"updated"`
	// Salt is set if it is encrypted.
	Salt []byte `json:"salt,omitempty"`
	// Contents is the file of the definitions.
	Contents string  `json:"contents"`
	Tables   []Table `json:"tables"`
}

// Table is one in a Manifest.
type Table struct {
	ID       uint64 `json:"id,string"`
	Keyspace string `json:"keyspace"`
	Name     string `json:"name"`
	Amount
	Parts []string `json:"parts,omitempty"`
}

// Amount is of rows, and of the bytes that their files take.
type Amount struct {
	Rows  int64 `json:"rows"`
	Bytes int64 `json:"bytes"`
}

// Total is that of all the tables.
func (m *Manifest) Total() (total Amount) {
	for _, table := range m.Tables {
		total.Rows, total.Bytes = total.Rows+table.Rows, total.Bytes+table.Bytes
	}
	return total
}

// Running reports whether the backup may still become complete.
func (m *Manifest) Running(now time.Time) bool {
	return !m.Complete && now.Sub(m.Updated) < limits.BackupIdle
}

// envelope is the manifest's file. Both sums are of the compact form of Backup, so line endings do not matter.
type envelope struct {
	Format int             `json:"format"`
	Backup json.RawMessage `json:"backup"`
	SHA256 string          `json:"sha256"`
	HMAC   []byte          `json:"hmac,omitempty"`
}

// Backup is one in a store.
type Backup struct {
	Manifest
	store  Store
	stored envelope
	codec  codec
}

func digest(contents []byte) string {
	sum := sha256.Sum256(contents)
	return hex.EncodeToString(sum[:])
}

func (b *Backup) putManifest(ctx context.Context, m Manifest) error {
	body, err := json.Marshal(m)
	if err != nil {
		return err
	}
	file, err := json.MarshalIndent(envelope{format, body, digest(body), b.codec.sign(body)}, "", "  ")
	if err != nil {
		return err
	}
	return b.store.Put(ctx, m.Name, manifestFile, append(file, '\n'))
}

// IsName reports whether a folder's name is of the kind that a backup is given.
func IsName(name string) bool { return namePattern.MatchString(name) }

// Names returns those of a store's backups, oldest first.
func Names(ctx context.Context, store Store) ([]string, error) {
	names, err := store.Folders(ctx)
	return slices.Sorted(slices.Values(slices.DeleteFunc(names, func(name string) bool { return !IsName(name) }))), err
}

// Open reads a backup's manifest.
func Open(ctx context.Context, store Store, name string) (*Backup, error) {
	if !IsName(name) {
		return nil, fmt.Errorf("%w: %.80q is not the name of one", ErrNotFound, name)
	}
	b := &Backup{Manifest: Manifest{Name: name}, store: store}
	file, err := get(ctx, store, name, manifestFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%w: %s has no %s/%s", ErrNotFound, store, name, manifestFile)
	} else if err != nil {
		return nil, err
	}
	var body bytes.Buffer
	switch err := json.Unmarshal(bytes.TrimPrefix(file, []byte("\ufeff")), &b.stored); {
	case err != nil:
		return nil, b.damaged(manifestFile, "is not whole JSON")
	case b.stored.Format > format:
		return nil, fault.New(fault.InvalidRequest, "backup %s has format %d, and this version of Henge reads up to %d; use a later one", name, b.stored.Format, format)
	case json.Compact(&body, b.stored.Backup) != nil || digest(body.Bytes()) != b.stored.SHA256 || json.Unmarshal(body.Bytes(), &b.Manifest) != nil:
		return nil, b.damaged(manifestFile, "does not match its checksum")
	}
	b.Name, b.stored.Backup = name, body.Bytes()
	return b, nil
}

// Latest opens the newest backup that was completed. It passes over none that is damaged.
func Latest(ctx context.Context, store Store) (*Backup, error) {
	names, err := Names(ctx, store)
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Backward(names) {
		if b, err := Open(ctx, store, name); err != nil || b.Complete {
			return b, err
		}
	}
	return nil, fmt.Errorf("%w: %s holds none that is complete", ErrNotFound, store)
}

func (b *Backup) damaged(file, how string) error {
	return fault.New(fault.Corrupt, "backup %s is damaged: its file %.80s %s", b.Name, file, how)
}
