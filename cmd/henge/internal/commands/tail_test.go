package commands_test

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestSettingsAreTurnedOnChangedAndTurnedOff(t *testing.T) {
	s := newShell(t)
	s.run("table create t id:int ends:timestamp --key id --open --stream --expire-by ends --cache")
	require.Contains(t, s.words("table describe t"), "stream on, keeps changes for 1d expiry by column ends cache on, stale by at most 1s")
	s.run("table alter t --retention 90m --staleness 250ms --expire-by until")
	s.run("table alter t --stream --cache")
	s.await("stream on, keeps changes for 90m expiry by column until cache on, stale by at most 250ms", "table describe t")
	s.run("table alter t --no-stream --no-expiry --no-cache")
	require.Contains(t, s.words("table describe t"), "stream off expiry off cache off")

	s.fails("`henge table alter t --stream`", "tail t")
	s.fails("say what to change", "table alter t")
	s.fails("--no-stream", "table alter t --stream=false")
	s.fails("none of the others", "table alter t --retention 1h --no-stream")
	s.fails("from 1m to 365d", "table alter t --retention 0s")
	s.fails("in steps of 1ms", "table alter t --staleness 1500us")
}

var times = regexp.MustCompile(`(?m)^\d{4}-\S+Z  `)

func TestTailPrintsEachChangeAsText(t *testing.T) {
	s := newShell(t)
	s.run("table create t id:text --key id --open --stream")
	s.run("put t id=a n=1 same=x")
	s.pipe(`{"id":"a","n":2,"same":"x","odd name":"\u001b[2J\u009b\n +n=3"}`, "put t -")
	s.run("delete t id=a")
	printed := s.run("tail t --oldest --no-follow")
	require.Equal(t, `insert  id="a"  +n=1 +same="x"
update  id="a"  -n=1 +n=2 +"odd name"="\u001b[2J\u009b\n +n=3"
delete  id="a"  -n=2 -"odd name"="\u001b[2J\u009b\n +n=3" -same="x"
`, times.ReplaceAllString(printed, ""))

	_, later, _ := strings.Cut(printed, "\n")
	require.Equal(t, later, s.run("tail t --no-follow --since", strings.Fields(later)[0]))
	require.Equal(t, printed, s.run("tail t --no-follow --since 1h"))
	require.Empty(t, s.run("tail t --no-follow"))
}

func TestTailsJSONLosesNothing(t *testing.T) {
	s := newShell(t)
	s.run("table create t id:decimal --key id --open --stream")
	const row = `{"id":{"decimal":"1.10"},"b":{"blob":"AP8="},"c":{"text":"\u009b"},"x":{"set":[{"double":"NaN"}]}}`
	s.run("put t --typed", row)
	printed := s.run("tail t --oldest --no-follow --json")
	require.True(t, json.Valid([]byte(printed)))
	require.Contains(t, printed, `","kind":"insert","expired":false,"key":{"id":{"decimal":"1.10"}},"old":null,"new":`+row+"}\n")
}

func TestTailResumesWithNoGap(t *testing.T) {
	s := newShell(t)
	s.run("table create t id:int --key id --stream")
	file := filepath.Join(t.TempDir(), "cursor")
	resume := func() string { return times.ReplaceAllString(s.run("tail t --no-follow --cursor-file", file), "") }
	s.run("put t id=1")
	require.Empty(t, resume())
	s.run("put t id=2")

	require.ErrorIs(t, s.execute("", fullDisk{}, io.Discard, "tail t --no-follow --cursor-file", file), errFull)
	require.Equal(t, "insert  id=2\n", resume(), "what could not be written comes again")
	s.run("put t id=3")

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	out, errOut := &interrupting{interrupt: cancel}, &strings.Builder{}
	require.NoError(t, s.executeUntil(ctx, "", out, errOut, "tail t --oldest --cursor-file", file))
	require.Equal(t, "insert  id=3\n", times.ReplaceAllString(out.text.String(), ""))
	saved, err := os.ReadFile(file)
	require.NoError(t, err)
	require.Equal(t, "cursor: "+string(saved), errOut.String())

	s.run("put t id=4")
	require.Equal(t, "insert  id=4\n", times.ReplaceAllString(s.run("tail t --no-follow --cursor", strings.TrimSpace(string(saved))), ""))
	require.Equal(t, "insert  id=4\n", resume())

	s.fails("not from the stream", "tail t --cursor junk")
	s.fails("does not hold a cursor", "tail t --cursor-file", t.TempDir())
	s.fails("keeping the cursor", "tail t --cursor-file", filepath.Join(t.TempDir(), "no", "cursor"))
	s.run("table alter t --no-stream")
	s.run("table alter t --stream")
	s.fails("turned off since", "tail t --cursor-file", file)
}
