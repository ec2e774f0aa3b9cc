//go:build programs

// Package console_test drives the console of a real `henge up` in headless Chromium.
package console_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/test/program"
)

func TestMain(m *testing.M) { program.Main(m) }

// browser is one tab. Any exception in it, or breach of its security policy, fails the test.
type browser struct {
	t         *testing.T
	ctx       context.Context
	downloads string
}

// openBrowser has every name that ends in .test lead to the host.
func openBrowser(t *testing.T, host string, more ...chromedp.ExecAllocatorOption) *browser {
	path, err := exec.LookPath("chromium")
	require.NoError(t, err)
	// It is driven through a pipe, and reaches nothing but loopback.
	options := slices.Concat(chromedp.DefaultExecAllocatorOptions[:], more, []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.StartTimeout(program.Patience),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP *.test "+host+", MAP * ~NOTFOUND, EXCLUDE 127.*"),
	})
	ctx, quit := chromedp.NewExecAllocator(context.Background(), options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	b := &browser{t, ctx, t.TempDir()}

	var watching sync.WaitGroup
	t.Cleanup(func() {
		closeTab()
		quit()
		watching.Wait()
	})
	require.NoError(t, chromedp.Do(ctx, chromedp.EmulateViewport(1360, 860)))
	messages := chromedp.Console(ctx)
	watching.Go(func() {
		for message, err := range messages {
			if err != nil {
				return
			}
			if message.Type == chromedp.ConsoleException || strings.Contains(message.Text, "Content Security Policy") {
				t.Errorf("the page said: %v", message)
			}
		}
	})
	_, err = chromedp.CallBrowser(ctx, cdpbrowser.SetDownloadBehavior, cdpbrowser.SetDownloadBehaviorParams{
		Behavior: cdpbrowser.SetDownloadBehaviorBehaviorAllow, DownloadPath: b.downloads,
	})
	require.NoError(t, err)
	return b
}

func run[T any](b *browser, action chromedp.Action[T]) (T, error) {
	ctx, cancel := context.WithTimeout(b.ctx, program.Patience)
	defer cancel()
	return chromedp.Run(ctx, action)
}

func (b *browser) do(action chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	_, err := run(b, action)
	require.NoError(b.t, err)
}

// script puts each text in as a string literal.
func script(format string, texts ...string) string {
	var quoted []any
	for _, text := range texts {
		encoded, _ := json.Marshal(text)
		quoted = append(quoted, encoded)
	}
	return fmt.Sprintf(format, quoted...)
}

func evaluate[T any](b *browser, expression string) T {
	b.t.Helper()
	result, err := run(b, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
	require.NoError(b.t, err, expression)
	return result
}

// visit loads the page afresh, even if only its fragment differs.
func (b *browser) visit(url string) {
	b.t.Helper()
	b.do(chromedp.Steps(chromedp.Navigate("about:blank"), chromedp.Navigate(url)))
}

// await returns once an expression is true. It may fail meanwhile, as while a page loads.
func (b *browser) await(expression string) {
	b.t.Helper()
	met := false
	defer func() {
		if !met {
			text, _ := run(b, chromedp.Evaluate[string]("(document.querySelector('dialog') ?? document.body).innerText"))
			b.t.Logf("the page shows: %.2000s", text)
		}
	}()
	program.Eventually(b.t, expression, func() bool {
		met, _ = run(b, chromedp.Evaluate[bool]("Boolean("+expression+")"))
		return met
	})
}

// find is an expression for the first element in sight that matches and has the text.
func find(selector, text string) string {
	return script("[...document.querySelectorAll(%s)].find((e) => e.checkVisibility() && e.textContent.includes(%s))", selector, text)
}

// see waits for such an element, and returns its text.
func (b *browser) see(selector, text string) string {
	b.t.Helper()
	b.await("(window.seen = " + find(selector, text) + "?.textContent) !== undefined")
	return evaluate[string](b, "window.seen")
}

// click uses the mouse, so it fails on what is covered.
func (b *browser) click(selector, text string) {
	b.t.Helper()
	b.await("(window.target = " + find(selector, text) + ") && !target.closest('[aria-busy]')")
	at := evaluate[[2]float64](b, `(() => {
		target.scrollIntoView({ block: "nearest", inline: "nearest" });
		const box = target.getBoundingClientRect();
		return [box.x + box.width / 2, box.y + box.height / 2];
	})()`)
	b.do(chromedp.MouseClickXY(at[0], at[1]))
}

// enter replaces what a field has.
func (b *browser) enter(name, text string) {
	b.t.Helper()
	b.await("(window.target = " + find("[name='"+name+"']:not([readonly], :disabled)", "") + ") && (target.focus(), target.select(), true)")
	b.press(kb.Backspace)
	b.write(text)
}

// write types where the focus is.
func (b *browser) write(text string) {
	b.t.Helper()
	_, err := chromedp.Call(b.ctx, input.InsertText, input.InsertTextParams{Text: text})
	require.NoError(b.t, err)
}

func (b *browser) press(keys string, modifiers ...chromedp.Modifier) {
	b.t.Helper()
	b.do(chromedp.KeyEvent(keys, chromedp.KeyModifiers(modifiers...)))
}

func (b *browser) attach(path string) {
	b.t.Helper()
	b.see("[name=file]", "")
	b.do(chromedp.SetUploadFiles(chromedp.CSS("[name=file]"), []string{path}))
}
