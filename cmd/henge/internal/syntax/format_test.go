package syntax

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAConditionIsPrintedAsItIsWritten(t *testing.T) {
	for _, source := range []string{
		"n = 1 AND (title != 'it''s' OR NOT info.plot EXISTS) AND NOT (n < -2.5 OR n >= 7)",
		"day BETWEEN '2024-01-31' AND '2024-02-01' OR days CONTAINS '2024-01-31'",
		"`Cost ``Total`` $`[0].`a b` IN (1, 'one', true, null, [1, {'k': 'v'}], set('a', 'b'))",
		"`not` <= `other` AND `null` > other.part",
		"size(title) + n - 1 > if_absent(most, 3) AND concat(l, [1]) = [1]",
		"title BEGINS WITH '%s'",
	} {
		parsed, err := ParseCondition(source, testTable(t, true))
		require.NoError(t, err, source)
		require.Equal(t, source, FormatCondition(parsed))
	}
}
