package syntax

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Each parenthesis is first tried as a type. If every such failure looked for its line, this would not end.
func TestAStatementOfManyTuples(t *testing.T) {
	source := "INSERT INTO t (l) VALUES ([" + strings.Repeat("(null), ", 200_000)
	_, err := Parse(source + "(1)])")
	require.NoError(t, err)
	_, err = Parse(source + "\n(1])")
	require.ErrorContains(t, err, "line 2:2 expected ')'")
}
