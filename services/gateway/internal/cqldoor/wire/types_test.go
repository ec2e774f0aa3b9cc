package wire

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/hengedb/henge/pkg/value"
)

// The names are those that Cassandra 5.0 gives.
func TestTypesWithoutANumberHaveCassandrasClass(t *testing.T) {
	for written, class := range map[string]string{
		"duration":                              "~DurationType",
		"vector<float, 2>":                      "~VectorType(~FloatType , 2)",
		"vector<tuple<int, timeuuid>, 2>":       "~VectorType(~TupleType(~Int32Type,~TimeUUIDType) , 2)",
		"vector<map<int, list<duration>>, 2>":   "~VectorType(~FrozenType(~MapType(~Int32Type,~ListType(~DurationType))) , 2)",
		"vector<type u<a int, b set<text>>, 2>": "~VectorType(~FrozenType(~UserType(k,75,61:~Int32Type,62:~SetType(~UTF8Type))) , 2)",
	} {
		parsed, err := value.ParseType(written)
		require.NoError(t, err)
		require.Equal(t, string(appendString([]byte{0, 0}, strings.ReplaceAll(class, "~", classScope))), string(appendType(nil, V4, "k", parsed)))
	}
	require.Equal(t, []byte{0, 0x15}, appendType(nil, V5, "k", value.Type{Kind: value.Duration}))
}
