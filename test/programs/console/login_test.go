//go:build programs

package console_test

import (
	"crypto/sha256"
	"encoding/base64"
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/cdproto/storage"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
	"github.com/hengedb/henge/pkg/secrets"
	"github.com/hengedb/henge/test/program"
)

// trusting has Chromium accept a cluster's door certificate, and no other.
func trusting(t *testing.T, dir secrets.Dir) chromedp.ExecAllocatorOption {
	door, err := secrets.ReadPair(dir.Path(secrets.DoorFile), dir.Path(secrets.DoorKeyFile))
	require.NoError(t, err)
	key := sha256.Sum256(door.Leaf.RawSubjectPublicKeyInfo)
	return chromedp.Flag("ignore-certificate-errors-spki-list", base64.StdEncoding.EncodeToString(key[:]))
}

func TestALimitedUserLogsInUnderTLSToSeparateProcesses(t *testing.T) {
	host, home := program.ClaimHost(t), t.TempDir()
	require.Zero(t, program.StartIn(t, home, nil, "init", "--hosts", host).Wait())
	url, dir := "https://"+host+":7401", secrets.Dir(filepath.Join(home, secrets.DefaultDir))
	up := program.StartIn(t, home, nil, "up", "--host", host, "--processes", "--nodes", "1")
	up.AwaitOutput("Console   "+url+"\n", 1)
	defer up.Terminate()

	admin, err := dir.Admin()
	require.NoError(t, err)
	secure, err := dir.ClientTLS()
	require.NoError(t, err)
	db, err := client.Dial([]string{host + ":7400"}, client.WithTLS(secure), client.WithToken(admin.Token))
	require.NoError(t, err)
	defer db.Close()
	createTable(t, db, "people", client.Columns{"id": client.Text("grace"), "room": client.Text("B12"), "salary": client.Text("secret sum")})
	createTable(t, db, "vault")
	_, err = db.Access().CreateRole(t.Context(), &hengev1.CreateRoleRequest{Name: "ada", Login: true, Credentials: &hengev1.NewCredentials{Password: new("correct horse")}})
	require.NoError(t, err)
	_, err = db.Access().Grant(t.Context(), &hengev1.GrantRequest{Role: "ada", Grants: []*hengev1.Grant{
		{Permission: hengev1.Permission_PERMISSION_SELECT, Table: "people", Columns: []string{"room"}},
	}})
	require.NoError(t, err)

	b := openBrowser(t, host, trusting(t, dir))
	b.visit(url + "/metrics")
	b.see("body", "metrics.token")
	b.visit(url)
	b.enter("user", "ada")
	b.enter("password", "wrong horse")
	b.press(kb.Enter)
	b.see("[role=alert]", "password is wrong")
	b.enter("password", "correct horse")
	b.press(kb.Enter)
	b.see(".empty", "needs the monitor grant")
	jar, err := chromedp.CallBrowser(b.ctx, storage.GetCookies, storage.GetCookiesParams{})
	require.NoError(t, err)
	require.Len(t, jar.Cookies, 1)
	require.True(t, jar.Cookies[0].HTTPOnly && jar.Cookies[0].Secure && jar.Cookies[0].SameSite == "Strict")
	audit, err := os.ReadFile(filepath.Join(home, "henge-data", "audit.log"))
	require.NoError(t, err)
	require.Contains(t, string(audit), `"event":"login_failed","user":"ada","door":"console"`)

	b.click(".bar a", "Data")
	b.click(".links a", "people")
	b.see(".notice", "name the columns to return")
	b.enter("columns", "room")
	b.press(kb.Enter)
	b.click("td", "B12")
	b.enter("item", `{"id": "grace", "room": "C3"}`)
	b.click("dialog button", "Save")
	b.see("dialog .notice", "lacks MODIFY")
	require.NotRegexp(t, "vault|secret sum", evaluate[string](b, "document.body.textContent"))
	b.press(kb.Escape)

	_, err = db.Access().DropRole(t.Context(), &hengev1.DropRoleRequest{Name: "ada"})
	require.NoError(t, err)
	b.click(".bar a", "Cluster")
	b.see(".notice", "Your login has ended.")
	b.click(".choice label", "Token")
	b.enter("token", admin.Token)
	b.press(kb.Enter)
	b.see(".tile", "1 of 1")
	b.click("button", "Log out")
	b.see("h1", "Log in")
}
