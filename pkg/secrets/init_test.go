package secrets

import (
	"bytes"
	"crypto/x509"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/credential"
	"github.com/hengedb/henge/pkg/masterkey"
)

var everything = Needs{Gateway: true, Storage: true}

// template runs Init only once, since that hashes a password, and gives each test a copy.
type template struct {
	once  sync.Once
	files map[string][]byte
}

var ours, theirs template

func (from *template) copy(t *testing.T) Dir {
	d := Dir(t.TempDir())
	from.once.Do(func() {
		require.NoError(t, d.Init([]string{"db.test"}, DefaultAdmin, time.Now()))
		from.files = contents(t, d)
	})
	for name, text := range from.files {
		put(t, d, name, text)
	}
	return d
}

func contents(t *testing.T, d Dir) map[string][]byte {
	entries, err := os.ReadDir(string(d))
	require.NoError(t, err)
	files := map[string][]byte{}
	for _, entry := range entries {
		files[entry.Name()], err = os.ReadFile(d.Path(entry.Name()))
		require.NoError(t, err)
	}
	return files
}

func put(t *testing.T, d Dir, name string, text []byte) {
	require.NoError(t, os.WriteFile(d.Path(name), text, 0o600))
}

func open(t *testing.T, d Dir) (*Keyring, *bytes.Buffer) {
	log := &bytes.Buffer{}
	k, err := d.Open(everything, slog.New(slog.NewTextHandler(log, nil)))
	require.NoError(t, err)
	return k, log
}

func openError(d Dir, needs Needs) error {
	_, err := d.Open(needs, slog.New(slog.DiscardHandler))
	return err
}

func TestInitMakesAPrivateDirectoryThatFitsTogether(t *testing.T) {
	d := Dir(filepath.Join(t.TempDir(), "parent", "secrets") + "/")
	require.NoError(t, d.Init([]string{" DB.test.", "*.wild.test", "[fd00::1]", "localhost"}, "ada@henge", time.Now()))
	files := contents(t, d)
	for name := range files {
		info, err := os.Stat(d.Path(name))
		require.NoError(t, err)
		require.Equal(t, os.FileMode(0o600), info.Mode(), name)
	}
	info, err := os.Stat(string(d))
	require.NoError(t, err)
	require.Equal(t, os.FileMode(0o700), info.Mode().Perm())
	_, err = masterkey.Read(d.Path(MasterKeyFile))
	require.NoError(t, err)

	k, log := open(t, d)
	require.Empty(t, log.String())
	require.NotEqual(t, k.Key.Gossip(), []byte(k.Key.Seal()))
	ca, door := k.Certificates()[CAFile], k.Certificates()[DoorFile]
	require.Subset(t, Hosts(door), []string{"localhost", "127.0.0.1", "::1", "db.test", "*.wild.test", "fd00::1"})
	require.Equal(t, []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth}, door.ExtKeyUsage)
	require.NotEmpty(t, door.SubjectKeyId)
	require.NotEmpty(t, ca.SubjectKeyId)
	require.Equal(t, ca.SubjectKeyId, door.AuthorityKeyId)

	admin, err := d.Admin()
	require.NoError(t, err)
	sourced, err := exec.Command("sh", "-c", `. "$0" && printenv HENGE_USER && printenv HENGE_TOKEN`, d.Path(AdminFile)).Output()
	require.NoError(t, err)
	require.Equal(t, "ada@henge\n"+admin.Token+"\n", string(sourced))
	verifiers := k.Founder.Credentials
	require.True(t, credential.IsToken(verifiers[0], admin.Token))
	secret, err := k.Key.Seal().Secret(verifiers[1])
	require.NoError(t, err)
	require.Equal(t, []any{admin.KeyID, admin.SecretKey, true}, []any{verifiers[1].Id, secret, verifiers[1].Sealed})
	require.True(t, credential.IsPassword(verifiers[2], admin.Password))

	require.ErrorContains(t, d.Init(nil, DefaultAdmin, time.Now()), "is not empty")
	require.Equal(t, files, contents(t, d))
}

func TestAnInitThatFailsLeavesNothing(t *testing.T) {
	parent := Dir(t.TempDir())
	d := Dir(parent.Path("secrets"))
	for _, host := range []string{"db.test:7400", "https://db.test", "a b", "*", "0.0.0.0", "bücher.test", "Henge-Cluster."} {
		require.Error(t, d.Init([]string{host}, DefaultAdmin, time.Now()), host)
	}
	require.ErrorContains(t, d.Init(nil, "it's", time.Now()), "name of a user")
	twice := []file{{CAFile, nil}, {DoorFile, nil}, {CAFile, nil}}
	require.ErrorIs(t, d.appear(twice), os.ErrExist)
	require.ErrorIs(t, parent.fill(twice), os.ErrExist)
	require.Empty(t, contents(t, parent))
}

func TestOnlyTheDefaultDirectoryMayBeMissing(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv(Variable, "")
	finds := func(flag string, want Dir) {
		t.Helper()
		found, err := Find(flag)
		require.NoError(t, err)
		require.Equal(t, want, found)
	}
	refuses := func(flag string) {
		t.Helper()
		_, err := Find(flag)
		require.ErrorContains(t, err, "does not exist")
	}
	finds("", "")
	refuses(DefaultDir)
	require.NoError(t, os.Symlink("volume", DefaultDir))
	refuses("")
	require.NoError(t, os.Mkdir("volume", 0o700))
	finds("", DefaultDir)
	finds(None, "")
	t.Setenv(Variable, "elsewhere")
	refuses("")
	finds("volume", "volume")
}

func TestAServerNeedsOnlyItsOwnFiles(t *testing.T) {
	d := ours.copy(t)
	remove := func(names ...string) {
		for _, name := range names {
			require.NoError(t, os.Remove(d.Path(name)))
		}
	}
	remove(CAKeyFile, AdminFile)
	require.NoError(t, openError(d, everything))
	remove(DoorFile, DoorKeyFile, FounderFile)
	require.NoError(t, openError(d, Needs{Storage: true}))
	require.ErrorContains(t, openError(d, Needs{Gateway: true}), "lacks door.crt, door.key, founder.json")
	remove(MasterKeyFile)
	require.NoError(t, openError(d, Needs{}))
	require.ErrorContains(t, openError(d, Needs{Storage: true}), "lacks master.key")
}

func TestFilesAsEditorsSaveThem(t *testing.T) {
	d := ours.copy(t)
	clean, _ := open(t, d)
	admin, err := d.Admin()
	require.NoError(t, err)
	for name, text := range ours.files {
		put(t, d, name, append([]byte("\uFEFF"), bytes.ReplaceAll(append(text, '\n'), []byte("\n"), []byte("\r\n"))...))
	}
	saved, _ := open(t, d)
	require.Equal(t, clean.Key, saved.Key)
	require.Equal(t, clean.Certificates(), saved.Certificates())
	require.Equal(t, *clean.scrape.Load(), *saved.scrape.Load())
	again, err := d.Admin()
	require.NoError(t, err)
	require.Equal(t, admin, again)

	for _, name := range []string{CAFile, ServiceFile, ServiceKeyFile, DoorFile, DoorKeyFile, ClusterKeyFile, ScrapeTokenFile, FounderFile} {
		for _, damaged := range [][]byte{nil, ours.files[name][:len(ours.files[name])/2], []byte("\xff\xfe-\x00")} {
			put(t, d, name, damaged)
			require.ErrorContains(t, openError(d, everything), name)
		}
		put(t, d, name, ours.files[name])
	}
}

func TestSecretsThatAllCanReadGiveAWarning(t *testing.T) {
	d := ours.copy(t)
	require.NoError(t, os.Chmod(string(d), 0o755))
	require.NoError(t, os.Chmod(d.Path(CAFile), 0o644))
	require.False(t, d.exposed())
	require.NoError(t, os.Chmod(d.Path(ServiceKeyFile), 0o644))
	_, log := open(t, d)
	require.Contains(t, log.String(), "chmod 700")
}
