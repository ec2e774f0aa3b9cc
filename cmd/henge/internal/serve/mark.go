package serve

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/hengedb/henge/pkg/secrets"
)

// markFile is in each data directory that has run with secrets, and says with which.
const markFile = "secrets.id"

// checkMark keeps a forgotten or wrong --secrets from opening a cluster's data in the clear, or to another administrator.
func (p *process) checkMark(dir string) error {
	mark, err := os.ReadFile(filepath.Join(dir, markFile))
	switch {
	case errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR):
		return nil
	case err != nil:
		return err
	case p.keyring == nil:
		return fmt.Errorf("%s has run with the secrets of `henge init`, and needs them; name their directory with --secrets or %s, "+
			"or choose another --dir", dir, secrets.Variable)
	case strings.TrimSpace(string(mark)) != p.keyring.Key.ID():
		return fmt.Errorf("%s has run with the secrets of another `henge init` than those in %s; name its own with --secrets, "+
			"or choose another --dir", dir, p.keyring.Dir)
	default:
		return nil
	}
}

// checkMarks looks at the services' own directories too, in which they may have been run by hand.
func (p *process) checkMarks(dir directory, l layout) error {
	err := p.checkMark(string(dir))
	for _, i := range l.instances() {
		if err == nil && i.service.hasDir {
			err = p.checkMark(i.dir)
		}
	}
	return err
}

func (p *process) mark(dir string) error {
	if p.keyring == nil {
		return nil
	}
	return writeIfChanged(filepath.Join(dir, markFile), []byte(p.keyring.Key.ID()+"\n"))
}
