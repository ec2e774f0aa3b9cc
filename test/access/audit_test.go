package access_test

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"

	"github.com/hengedb/henge/pkg/credential"
	"github.com/hengedb/henge/services/gateway"
	"github.com/hengedb/henge/test/cluster"
)

func TestTheAuditLogHasLoginsRefusalsAndChangesAndNoSecret(t *testing.T) {
	file, err := os.Create(filepath.Join(t.TempDir(), "audit.log"))
	require.NoError(t, err)
	t.Cleanup(func() { _ = file.Close() })
	s := start(t, cluster.Options{Ranges: 1, Gateway: func(config *gateway.Config) { config.Security.Audit = slog.New(slog.NewJSONHandler(file, nil)) }})
	s.createTable("t", "")
	ada := s.AddUser(s.root, "ada")
	s.do("Grant", "{'role':'ada','grants':[{'permission':'PERMISSION_SELECT','table':'t','partitions':[{'key':[{'text':'MARKER'}]}],'columns':['v']}]}")
	s.refused(codes.PermissionDenied, "MARKER", ada, "Get", "{'table':'t','key':{'p':{'text':'MARKER'}},'columns':['MARKER']}")
	s.refused(codes.Unauthenticated, "token", cluster.User{Token: "MARKER"}, "Get", keyed)
	s.refused(codes.NotFound, "no credential", s.root, "AlterRole", "{'name':'ada','dropCredentials':['"+ada.Token+"']}")
	s.refused(codes.NotFound, "no table", s.root, "DropTable", "{'table':'a\\nb'}")

	log, err := os.ReadFile(file.Name())
	require.NoError(t, err)
	for _, secret := range []string{"MARKER", ada.Token, ada.SecretKey, s.root.Token} {
		require.NotContains(t, string(log), secret)
	}
	var events []string
	for line := range strings.Lines(string(log)) {
		var e struct{ Event, User, Door, Address, Detail, Reason string }
		require.NoError(t, json.Unmarshal([]byte(line), &e))
		require.Equal(t, "grpc 127.0.0.1", e.Door+" "+e.Address)
		events = append(events, strings.TrimSpace(fmt.Sprintf("%s %s: %s %s", e.Event, e.User, e.Detail, e.Reason)))
	}
	rootID, adaID := credential.TokenID(s.root.Token), credential.TokenID(ada.Token)
	require.Equal(t, []string{
		`change anonymous: create_keyspace "main" on the cluster`,
		`change anonymous: create_role "root"; login true; superuser true; add credential ` + rootID + "; add credential " + s.root.KeyID,
		"login root: " + rootID,
		`change root: create_table "t" on keyspace main`,
		`change root: create_role "ada"; login true; superuser false; add credential ` + adaID + "; add credential " + ada.KeyID,
		`change root: alter_role "ada"; grant SELECT on table main.t for columns ["v"], 1 partitions, own rows false`,
		"login ada: " + adaID,
		"refusal ada: SELECT on a column of table main.t",
		"login_failed : the token is wrong, or has been revoked",
		`change root: alter_role "ada"; drop credential "` + adaID + `"`,
		`change_failed root: alter_role "ada"; drop credential "` + adaID + `" ROLE_NOT_FOUND`,
		"change root: drop_table on table main.a\nb",
		"change_failed root: drop_table on table main.a\nb TABLE_NOT_FOUND",
	}, events)
}
