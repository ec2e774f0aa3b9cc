//go:build programs

package console_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	"github.com/hengedb/henge/pkg/api/hengev1"
	"github.com/hengedb/henge/pkg/client"
	"github.com/hengedb/henge/test/program"
)

func TestPages(t *testing.T) {
	s := startSite(t)
	tab := openBrowser(t, s.host)
	for name, test := range map[string]func(*testing.T, *site, *browser){
		"markup stays text": testMarkup, "by keyboard": testKeyboard, "items": testItems, "charts": testCharts,
		"foreign pages": testForeignPages, "by name": testByName, "themes": testThemes,
	} {
		t.Run(name, func(t *testing.T) { test(t, &site{t, s.host, s.url, s.db}, &browser{t, tab.ctx, tab.downloads}) })
	}
}

// busy repeats a request until the page shows something of it.
func (b *browser) busy(shown string, request func()) {
	b.t.Helper()
	program.Eventually(b.t, shown, func() bool {
		request()
		return evaluate[bool](b, "Boolean("+shown+")")
	})
}

func testMarkup(t *testing.T, s *site, b *browser) {
	const markup = `<img src=x onerror=alert(1)><b id=injected>`
	createTable(t, s.db, "marked", client.Columns{"id": client.Text(markup), markup: client.Text("</textarea>" + markup), "__proto__": client.Text("=1+1")})
	harmless := func() { require.Zero(t, evaluate[int](b, `document.querySelectorAll("#injected, [onerror]").length`)) }

	b.visit(s.url + "/#/data/main/marked")
	b.see("th", markup)
	b.see("th", "__proto__")
	b.click("td", "</textarea>"+markup)
	b.await(script(`document.querySelector("[name=item]")?.value.includes(%s)`, "</textarea>"+markup))
	harmless()
	b.press(kb.Escape)

	b.click("button", "Export")
	b.click("dialog button", "Export")
	program.Eventually(t, "the CSV has the formula as text", func() bool {
		exported, _ := os.ReadFile(filepath.Join(b.downloads, "marked.csv"))
		return strings.Contains(string(exported), ",'=1+1\n")
	})
	b.see("dialog .notice", "Exported 1 row.")
	b.press(kb.Escape)

	file := filepath.Join(t.TempDir(), "keyless.csv")
	require.NoError(t, os.WriteFile(file, []byte("id\n"+markup+"\n"+markup+"\n"), 0o600))
	b.click("button", "Import")
	b.attach(file)
	b.click("dialog button", "Import")
	b.see(".rejected li", markup)
	harmless()

	b.visit(s.url + "/#/capacity/main/marked")
	b.busy(find(".bars .name", markup), func() { s.get("marked", markup) })
	harmless()

	b.visit(s.url + "/#/editor")
	b.enter("statement", `SELECT * FROM marked WHERE id = 'a' "<b id=injected>"`)
	b.click("button", "Run")
	b.see("[role=alert]", "<b id=injected>")
	harmless()
	b.visit(s.url + "/#/data/main/%3Cb%20id=injected%3E")
	b.see("h1", "<b id=injected>")
	harmless()
}

// tabTo presses Tab until the focus is on an element, and requires each stop on the way to show that it has it.
func (b *browser) tabTo(selector, text string) {
	b.t.Helper()
	b.see(selector, text)
	for range 60 {
		if evaluate[bool](b, "document.activeElement === "+find(selector, text)) {
			return
		}
		b.press(kb.Tab)
		require.Empty(b.t, evaluate[string](b, `(() => {
			const on = document.activeElement, outlined = (e) => e && getComputedStyle(e).outlineStyle !== "none";
			return on === document.body || [on, on.closest("label, .results")].some(outlined) ? "" : on.outerHTML;
		})()`))
	}
	b.t.Fatalf("Tab does not reach %s %q", selector, text)
}

func testKeyboard(t *testing.T, s *site, b *browser) {
	exact := client.Columns{
		"id": client.Text("a"), "n": client.Number("1"), "long": client.Number("12345678901234567890.123456789012345678"),
		"big": client.Bigint(1<<63 - 1), "bytes": client.Blob([]byte{0, 255}), "set": client.Set(client.Number("9007199254740993")),
	}
	createTable(t, s.db, "keyed", exact)
	b.visit(s.url)
	b.tabTo(".dial", "")
	b.press(kb.ArrowRight + kb.ArrowRight)
	b.see(".middle", "Range 2")

	b.tabTo(".bar a", "Data")
	b.press(kb.Enter)
	b.tabTo(".links a", "keyed")
	b.press(kb.Enter)
	b.tabTo(".scroller", "9223372036854775807")
	b.press(kb.ArrowDown + kb.Enter)
	b.await(`document.activeElement.name === "item" && document.activeElement.value !== ""`)
	edited := strings.Replace(evaluate[string](b, "document.activeElement.value"), `"n":{"number":"1"}`, `"n":{"number":"2"}`, 1)
	b.enter("item", edited)
	b.press(kb.Enter, kb.ModifierCtrl)
	b.see(".notice", "Saved 1 column.")
	exact["n"] = client.Number("2")
	require.True(t, proto.Equal(&hengev1.Row{Columns: exact}, &hengev1.Row{Columns: s.get("keyed", "a")}))
	b.await(`document.activeElement.matches(".scroller")`)

	b.tabTo(".bar a", "Editor")
	b.press(kb.Enter)
	b.tabTo("[name=statement]", "")
	b.write("SELECT id FROM keyed")
	b.press(kb.Enter, kb.ModifierCtrl)
	b.see("td.text", "a")
	b.see(".receipt", "read unit")
	b.see(".receipt a[href^='"+jaeger+"/trace/']", "Trace")
	b.tabTo("[value=cql]", "")
	b.press(kb.ArrowRight)
	b.enter("statement", `SELECT "long" FROM "keyed" WHERE id = 'a'`)
	b.press(kb.Enter, kb.ModifierCtrl)
	b.see("td", "12345678901234567890.123456789012345678")
}

func testItems(t *testing.T, s *site, b *browser) {
	createTable(t, s.db, "edited")
	b.visit(s.url + "/#/data/main/edited")
	b.see(".empty", "This table is empty")
	b.click("button", "New item")
	b.enter("item", `{"id": "a", "n": 9007199254740993}`)
	b.click("dialog .choice label", "Typed JSON")
	b.await(`document.querySelector("[name=item]").value.includes('{"number":"9007199254740993"}')`)
	b.click("dialog button", "Add")
	b.click("td", "9007199254740993")

	b.enter("item", `{"id": "a", "n": 1}`)
	_, err := s.db.Put(t.Context(), &hengev1.PutRequest{Table: "edited", Row: client.Columns{"id": client.Text("a"), "n": client.Text("theirs")}})
	require.NoError(t, err)
	b.click("dialog button", "Save")
	b.see("dialog [role=alert]", "Someone has changed")
	b.click("dialog button", "Reload")
	b.await(`document.querySelector("[name=item]").value.includes("theirs")`)
	b.click("dialog button", "Delete…")
	b.click("dialog button", "Delete it")
	b.see(".empty", "This table is empty")
	require.Empty(t, s.get("edited", "a"))
}

func testCharts(t *testing.T, s *site, b *browser) {
	createTable(t, s.db, "scaled")
	_, err := s.db.Capacity().SetCapacity(t.Context(), &hengev1.SetCapacityRequest{Table: "scaled", Capacity: &hengev1.Capacity{
		Mode: &hengev1.Capacity_AutoScaled{AutoScaled: &hengev1.AutoScaled{
			Min: &hengev1.Rates{ReadUnits: 1, WriteUnits: 1}, Max: &hengev1.Rates{ReadUnits: 1000, WriteUnits: 1000},
		}},
	}})
	require.NoError(t, err)
	read := func() { s.get("scaled", "absent") }
	moving := func(panel string) string {
		return script(`Number.parseFloat(document.querySelector(%s)?.textContent) > 0`, "[aria-label='"+panel+"'] .legend strong")
	}

	b.visit(s.url + "/#/capacity/main/scaled")
	b.busy(moving("Reads")+" && "+find("[aria-label='Scaling decisions'] .badge", "Up"), read)
	b.see("[aria-label=Reads] .legend", "Provisioned")
	b.see("[aria-label=Limits] td", "writes")
	b.see(".heading", "auto scaled")
	b.click(".choice label", "1 hour")
	b.await(`/^\d\d:\d\d$/.test(document.querySelector("[aria-label=Reads] .legend .push").textContent)`)

	b.visit(s.url)
	b.busy(moving("Throughput")+" && "+moving("Latency"), read)
	b.see(".tile", "3 of 3")
	require.Equal(t, 16, evaluate[int](b, `document.querySelectorAll(".ring .leader").length`))
}

func testForeignPages(t *testing.T, s *site, b *browser) {
	createTable(t, s.db, "guarded", client.Columns{"id": client.Text("a")})
	foreign := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<!doctype html><title>Elsewhere</title>") }))
	defer foreign.Close()
	b.visit(foreign.URL)
	const refusal = "only the console's own pages may call this"
	// As plain text, this form's one field is a request in JSON.
	evaluate[bool](b, script(`(() => {
		const form = Object.assign(document.createElement("form"), { method: "POST", enctype: "text/plain", action: %s });
		form.append(Object.assign(document.createElement("input"), { name: '{"text": "DROP TABLE guarded", "rest": "', value: '"}' }));
		document.body.append(form);
		form.submit();
		return true;
	})()`, s.url+"/api/statement"))
	b.see("body", refusal)
	require.NotEmpty(t, s.get("guarded", "a"))

	b.visit(foreign.URL)
	evaluate[string](b, script("location.href = %s", s.url+"/api/export?table=guarded&format=csv"))
	b.see("body", refusal)
}

// testByName is without TLS and, as far as the browser knows, away from loopback. So it sends no Sec-Fetch-Site.
func testByName(t *testing.T, s *site, b *browser) {
	createTable(t, s.db, "named", client.Columns{"id": client.Text("a")})
	b.visit("http://rebound.test:7401")
	b.see("body", "--console-hosts")
	b.visit("http://console.test:7401/#/data/main/named")
	b.click("button", "Export")
	b.click("dialog button", "Export")
	b.see("dialog .notice", "Exported 1 row.")
}

func testThemes(t *testing.T, s *site, b *browser) {
	b.visit(s.url)
	b.see("h1", "Cluster")
	background := func() string { return evaluate[string](b, "getComputedStyle(document.body).backgroundColor") }
	b.prefer("dark")
	dark := background()
	b.prefer("light")
	require.NotEqual(t, dark, background())
	b.tabTo("[name=theme]", "")
	b.press(kb.End)
	b.visit(s.url)
	b.see("h1", "Cluster")
	require.Equal(t, dark, background())
	require.Empty(t, evaluate[[]string](b, `performance.getEntriesByType("resource").map((entry) => entry.name).filter((url) => !url.startsWith(location.origin))`))
}

func (b *browser) prefer(scheme string) {
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
	})
	require.NoError(b.t, err)
}
