package importer

import (
	"cmp"
	"maps"
	"slices"

	"github.com/hengedb/henge/cmd/henge/internal/rowjson"
	"github.com/hengedb/henge/pkg/value"
)

// typeVotes counts values by the name of their type.
type typeVotes map[string]int64

// maxCandidates bounds the memory for a column whose nested values all differ in type.
const maxCandidates = 100

func (votes *typeVotes) add(v value.Value) {
	t := typeOf(v)
	if t.Holds(value.Any) || t.Holds(value.Null) {
		return
	}
	if *votes == nil {
		*votes = typeVotes{}
	}
	t = t.Whole()
	if name := t.String(); len(*votes) < maxCandidates || (*votes)[name] > 0 {
		(*votes)[name]++
	}
}

func (votes typeVotes) winner(form rowjson.Form) string {
	// One JSON number that is too long for a number makes them all decimals.
	if number, decimal := value.Number.String(), value.Decimal.String(); form == rowjson.Plain && votes[decimal] > 0 {
		votes[decimal] += votes[number]
	}
	return slices.MaxFunc(slices.Sorted(maps.Keys(votes)), func(a, b string) int { return cmp.Compare(votes[a], votes[b]) })
}

// typeOf judges a collection by its first element. An empty one holds any.
func typeOf(v value.Value) value.Type {
	t := value.Type{Kind: v.Kind()}
	switch t.Kind {
	case value.List, value.Set:
		t.Elements = make([]value.Type, 1)
	case value.Map:
		t.Elements = make([]value.Type, 2)
	case value.Tuple:
		t.Elements = make([]value.Type, max(v.Len(), 1))
	default:
		return t
	}
	i := 0
	for element := range v.Elements() {
		t.Elements[i] = typeOf(element)
		if i++; i == len(t.Elements) {
			break
		}
	}
	return t
}
