package ordered

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAFilterKeepsEveryKeyAndRulesOutMostOthers(t *testing.T) {
	const count = 100_000
	var f filter
	for i := range count {
		f.add(fmt.Append(nil, i))
	}
	kept, mistaken := 0, 0
	for i := range count {
		if f.mayHave(fmt.Append(nil, i)) {
			kept++
		}
		if f.mayHave(fmt.Append(nil, count+i)) {
			mistaken++
		}
	}
	require.Equal(t, count, kept)
	require.Less(t, mistaken, count/50)
}
