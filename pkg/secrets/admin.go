package secrets

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"strings"
	"time"

	"google.golang.org/protobuf/encoding/protojson"

	"github.com/hengedb/henge/pkg/api/clusterv1"
	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/credential"
)

// DefaultAdmin is the first administrator's name.
const DefaultAdmin = "admin"

// TokenVariable holds a token in the environment, and in AdminFile.
const TokenVariable = "HENGE_TOKEN"

// Admin is what the first administrator logs in with, at each door.
type Admin struct {
	Name, Password, Token, KeyID, SecretKey string
}

type variable struct {
	name  string
	value *string
}

func (a *Admin) variables() []variable {
	return []variable{
		{"HENGE_USER", &a.Name}, {"HENGE_PASSWORD", &a.Password}, {TokenVariable, &a.Token},
		{"AWS_ACCESS_KEY_ID", &a.KeyID}, {"AWS_SECRET_ACCESS_KEY", &a.SecretKey},
	}
}

// newAdmin returns the secrets first, so that no crash leaves verifiers without them.
func newAdmin(name string, key ClusterKey, now time.Time) ([]file, error) {
	if err := credential.CheckName(name); err != nil {
		return nil, err
	}
	a := Admin{Name: name, Password: rand.Text()}
	verifiers, issued, err := credential.Issue(&hengev1.NewCredentials{Token: true, AccessKey: true, Password: &a.Password}, key.Seal(), now)
	if err != nil {
		return nil, err
	}
	for _, c := range issued {
		switch c.Kind {
		case credential.Token:
			a.Token = c.Secret
		case credential.AccessKey:
			a.KeyID, a.SecretKey = c.Id, c.Secret
		}
	}
	script := []byte("# The credentials of Henge's administrator, for a shell to source.\n")
	for _, v := range a.variables() {
		// No name or secret has a quote.
		script = fmt.Appendf(script, "export %s='%s'\n", v.name, *v.value)
	}
	founder, err := protojson.MarshalOptions{Multiline: true}.Marshal(&clusterv1.Principal{Name: name, Credentials: verifiers})
	return []file{{AdminFile, script}, {FounderFile, append(founder, '\n')}}, err
}

// NewAdmin replaces the founder, whom the next gateway to start makes a superuser with only the new credentials.
// Without a name, it keeps the one before. It returns the name.
func (d Dir) NewAdmin(name string, now time.Time) (string, error) {
	if !d.lacks(AdminFile) {
		return "", fmt.Errorf("%s may have credentials that still work; move or delete it first", d.Path(AdminFile))
	}
	if err := d.require(ClusterKeyFile); err != nil {
		return "", err
	}
	key, err := d.ClusterKey()
	if err != nil {
		return "", err
	}
	before, _ := d.founder() // It may be lost too.
	name = cmp.Or(name, before.GetName(), DefaultAdmin)
	files, err := newAdmin(name, key, now)
	if err != nil {
		return "", err
	}
	return name, d.replace(files...)
}

// Admin reads AdminFile. If there is none, its error is fs.ErrNotExist.
func (d Dir) Admin() (a Admin, _ error) {
	script, err := readText(d.Path(AdminFile))
	if err != nil {
		return a, err
	}
	for line := range strings.Lines(string(script)) {
		name, value, _ := strings.Cut(strings.TrimPrefix(strings.TrimSpace(line), "export "), "=")
		for _, v := range a.variables() {
			if v.name == name {
				*v.value = strings.Trim(value, `'"`)
			}
		}
	}
	if a.Token == "" {
		return a, fmt.Errorf("%s does not set %s", d.Path(AdminFile), TokenVariable)
	}
	return a, nil
}

func (d Dir) founder() (*clusterv1.Principal, error) {
	text, err := readText(d.Path(FounderFile))
	if err != nil {
		return nil, err
	}
	founder := &clusterv1.Principal{}
	// The parser's error could quote a verifier.
	if protojson.Unmarshal(text, founder) != nil || len(founder.Credentials) == 0 {
		return nil, fmt.Errorf("%s is damaged; copy it again, or make another with `henge secrets new-admin`", d.Path(FounderFile))
	}
	return founder, nil
}
