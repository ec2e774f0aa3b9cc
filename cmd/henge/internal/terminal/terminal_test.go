package terminal

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const hostile = "é\x1b]0;x\a\u009b2J\x7f\u202e\r\n"

func TestEscape(t *testing.T) {
	require.Equal(t, `é\u001b]0;x\u0007\u009b2J\u007f\u202e\r\n`, Escape(hostile))
	require.Equal(t, "a\ufffd", Escape("a\x9b"))
}

func TestEscapedJSONKeepsItsMeaning(t *testing.T) {
	var out strings.Builder
	require.NoError(t, json.NewEncoder(Escaping(&out)).Encode(hostile))
	require.False(t, strings.ContainsFunc(strings.TrimSuffix(out.String(), "\n"), acts))
	var decoded string
	require.NoError(t, json.Unmarshal([]byte(out.String()), &decoded))
	require.Equal(t, hostile, decoded)
}

func TestGridAlignsWideCharacters(t *testing.T) {
	var out strings.Builder
	require.NoError(t, WriteGrid(&out, [][]string{{"a", "b", "c"}, {"東京", "", "\n"}, {"x", "", ""}}))
	require.Equal(t, "a     b  c\n東京     \\n\nx\n", out.String())
}
