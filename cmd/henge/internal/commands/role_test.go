package commands_test

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestUserRoleAndGrantCommands(t *testing.T) {
	s := newShell(t)
	as := func(created string) {
		t.Setenv("HENGE_TOKEN", regexp.MustCompile(`HT\w+\.\w+`).FindString(created))
	}
	s.run("table create notes owner:text day:int text:text secret:text --key owner,day")
	require.Contains(t, s.run("whoami"), "no users")
	s.fails("first user must be a superuser", "user create ada --token")
	root := s.run("user create root --superuser")
	require.Regexp(t, `token +HT.*\naccess key +HK\w+ +\w{40}\npassword +HP\w+ +\w{26}\n`, root)
	s.fails("needs credentials", "table list")

	as(root)
	s.run("role create writers")
	ada := s.run("user create ada --token --role writers")
	s.run("grant all on table notes to writers --own-rows")
	s.run("grant select on table notes to ada --columns text --partition owner=bob", "--partition", `{"owner":"cy","day":1}`)
	s.run("grant monitor on cluster to ada")
	require.Equal(t, "USER SUPERUSER ROLES OWN GRANTS ada false writers 2 root true 0", s.words("user list"))
	require.Equal(t, "ROLE SUPERUSER ROLES OWN GRANTS writers false 2", s.words("role list"))
	s.fails("not a permission", "grant read on cluster to ada")
	s.fails("usage", "grant select on notes to ada")
	s.fails("usage", "grant select on table", "", "to", "ada")
	s.fails("at least one", "grant select on table notes to ada --columns=")
	s.fails("leading columns", "grant select on table notes to ada --partition day=1")
	s.fails("nothing was revoked", "revoke modify on table notes from ada")
	s.fails("no superuser who can log in", "user drop root")

	as(ada)
	require.Regexp(t, `select table main.notes text \("bob"\), \("cy", 1\) monitor cluster select table main.notes own writers modify`, s.words("whoami"))
	s.run("put notes owner=ada day=1 text=mine")
	s.fails("lacks MODIFY on these rows", "put notes owner=bob day=1 text=his")
	s.fails("name the columns", "get notes owner=bob day=1")
	s.fails("superuser", "user issue root --token")
	s.pipe("\ufeffa long password\r\n", "user issue ada --password-stdin")
	s.fails("8 to 256 bytes", "user issue ada --password-stdin")

	path := filepath.Join(t.TempDir(), "ada")
	s.fails("superuser", "user issue root --new-certificate", path)
	s.run("user issue ada --new-certificate", path)
	key, err := os.Stat(path + ".key")
	require.NoError(t, err)
	require.Equal(t, os.FileMode(0o600), key.Mode())
	s.fails("file exists", "user issue ada --new-certificate", path)
	s.fails("already has that certificate", "user issue ada --certificate", path+".crt")
	s.fails("no certificate in PEM", "user issue ada --certificate", path+".key")

	s.run("user withdraw ada", regexp.MustCompile(`HT\w+`).FindString(ada))
	s.fails("revoked", "whoami")
	as(root)
	require.Equal(t, "revoked 2 grants from writers\n", s.run("revoke all on table notes from writers"))
	s.run("user alter ada --login=false --drop-role writers")
	require.Equal(t, "ROLE SUPERUSER ROLES OWN GRANTS ada false 2 writers false 0", s.words("role list"))
}
