package script

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestSplit(t *testing.T) {
	lines, err := Split("# it's a comment\r\n\r\n" +
		`put t a='x y'"z" '' b=#1 c\ d "\"\n$x" '\' # more` + "\n" +
		"update 'a\nb' \\\n  --if x\n" +
		"last")
	require.NoError(t, err)
	require.Equal(t, []Line{
		{3, []string{"put", "t", "a=x yz", "", "b=#1", "c d", `"\n$x`, `\`}},
		{4, []string{"update", "a\nb", "--if", "x"}},
		{7, []string{"last"}},
	}, lines)

	_, err = Split("a\nb 'c\nd\n")
	require.EqualError(t, err, "line 2: a quote never closes")
}
