package secrets

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/hengedb/henge/pkg/durable"
	"github.com/hengedb/henge/pkg/masterkey"
)

// Init makes the directory, whole or not at all, unless it exists and has anything in it. The door
// certificate is good for the hosts, and for this machine.
func (d Dir) Init(hosts []string, admin string, now time.Time) error {
	if d == None {
		return fmt.Errorf("the name %q stands for no secrets directory; choose another", None)
	}
	entries, err := os.ReadDir(string(d))
	exists := !errors.Is(err, fs.ErrNotExist)
	if exists && err != nil {
		return err
	}
	if slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() != "lost+found" }) {
		return fmt.Errorf("%s is not empty, and data may depend on the keys in it; see `henge secrets --help` to renew "+
			"certificates or make an administrator, or choose another --secrets", d)
	}
	files, err := newFiles(hosts, admin, now)
	if err != nil {
		return err
	}
	if !exists {
		return d.appear(files)
	}
	// It may be a mounted volume, which no rename replaces.
	if err := os.Chmod(string(d), 0o700); err != nil {
		return err
	}
	return d.fill(files)
}

func newFiles(hosts []string, admin string, now time.Time) ([]file, error) {
	hosts, err := addHosts(localHosts(), hosts)
	if err != nil {
		return nil, err
	}
	key := newClusterKey()
	administrator, err := newAdmin(admin, key, now)
	if err != nil {
		return nil, err
	}
	ca, err := newAuthority(now)
	if err != nil {
		return nil, err
	}
	authority, authorityErr := filesOf(ca, CAFile, CAKeyFile)
	service, serviceErr := ca.issueService(now)
	door, doorErr := ca.issueDoor(hosts, now)
	rest := []file{{ClusterKeyFile, key.encode()}, {ScrapeTokenFile, []byte(rand.Text() + "\n")}, {".gitignore", []byte("*\n")}}
	return slices.Concat(authority, service, door, administrator, rest), errors.Join(authorityErr, serviceErr, doorErr)
}

// appear fills a directory of another name, and renames that.
func (d Dir) appear(files []file) error {
	path := filepath.Clean(string(d))
	parent := filepath.Dir(path)
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return err
	}
	staged, err := os.MkdirTemp(parent, "."+filepath.Base(path)+".new-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(staged)
	if err := Dir(staged).fill(files); err != nil {
		return err
	}
	if err := os.Rename(staged, path); err != nil {
		return err
	}
	return durable.Sync(parent)
}

// fill takes back the files that it has made if it cannot make them all.
func (d Dir) fill(files []file) (err error) {
	made := 0
	defer func() {
		if err != nil {
			for _, f := range files[:made] {
				os.Remove(d.Path(f.name))
			}
		}
	}()
	for ; made < len(files); made++ {
		if err := create(d.Path(files[made].name), files[made].text); err != nil {
			return err
		}
	}
	if err := masterkey.Create(d.Path(MasterKeyFile)); err != nil {
		return err
	}
	return durable.Sync(string(d))
}
