// Package secrets makes and reads the directory of `henge init`: a cluster's certificates and keys, and
// its first administrator.
package secrets

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/hengedb/henge/pkg/masterkey"
)

// The files of a Dir. docs/security.md says which machine needs which.
const (
	// CAFile has every authority that is trusted, and CAKeyFile the key of the one that signs.
	CAFile    = "ca.crt"
	CAKeyFile = "ca.key"
	// ServiceFile is what services show each other.
	ServiceFile    = "service.crt"
	ServiceKeyFile = "service.key"
	// DoorFile is what gateways show their callers. Any authority may have signed it.
	DoorFile    = "door.crt"
	DoorKeyFile = "door.key"
	// ClusterKeyFile is what the keys for gossip and for sealing are derived from.
	ClusterKeyFile  = "cluster.key"
	MasterKeyFile   = masterkey.FileName
	ScrapeTokenFile = "metrics.token"
	// FounderFile has the verifiers of the credentials in AdminFile.
	FounderFile = "founder.json"
	AdminFile   = "admin.env"
)

const (
	// DefaultDir is used if it exists.
	DefaultDir = "henge-secrets"
	// Variable names the directory in the environment.
	Variable = "HENGE_SECRETS"
	// None takes the place of a directory's name, to ignore the default one.
	None = "none"
)

// Dir is a secrets directory, or "" for none.
type Dir string

// Named returns the directory that a flag, which may be empty, or else the environment names, or the default.
func Named(flag string) Dir { return Dir(cmp.Or(flag, os.Getenv(Variable), DefaultDir)) }

// Find is Named for a directory that is to be read. Only the default one may be missing, which gives "".
func Find(flag string) (Dir, error) {
	d := Named(flag)
	if d == None {
		return "", nil
	}
	switch info, err := os.Stat(string(d)); {
	case err == nil && info.IsDir():
		return d, nil
	case err == nil:
		return "", fmt.Errorf("%s is a file, not a secrets directory", d)
	case !errors.Is(err, fs.ErrNotExist):
		return "", err
	}
	// A link to a volume that is not mounted must not start a cluster in the clear.
	if _, err := os.Lstat(string(d)); err != nil && flag == "" && os.Getenv(Variable) == "" {
		return "", nil
	}
	return "", fmt.Errorf("the secrets directory %s does not exist; `henge init` makes one for a new cluster", d)
}

// Path returns that of one of its files.
func (d Dir) Path(file string) string { return filepath.Join(string(d), file) }

func (d Dir) lacks(file string) bool {
	_, err := os.Stat(d.Path(file))
	return errors.Is(err, fs.ErrNotExist)
}

// require names all the files that are missing.
func (d Dir) require(files ...string) error {
	var missing []string
	for _, file := range files {
		if d.lacks(file) {
			missing = append(missing, file)
		}
	}
	if len(missing) > 0 {
		return fmt.Errorf("the secrets directory %s lacks %s; copy that from where `henge init` was run", d, strings.Join(missing, ", "))
	}
	return nil
}
