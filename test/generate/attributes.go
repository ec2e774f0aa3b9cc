package generate

import (
	"pgregory.net/rapid"

	"github.com/hengedb/henge/pkg/value"
)

// Attribute draws a value that DynamoDB can hold, nested up to depth levels.
func Attribute(t *rapid.T, depth int) value.Value {
	scalars := []value.Kind{value.Text, value.Number, value.Blob}
	kinds := append([]value.Kind{value.Null, value.Boolean}, scalars...)
	if depth > 0 {
		kinds = append(kinds, value.Set, value.List, value.Map)
	}
	var elements []value.Value
	kind := rapid.SampledFrom(kinds).Draw(t, "kind")
	switch kind {
	case value.Null:
		return value.NewNull()
	case value.Set:
		of := value.Type{Kind: rapid.SampledFrom(scalars).Draw(t, "members")}
		for range rapid.IntRange(1, 3).Draw(t, "length") {
			elements = append(elements, Value(t, of))
		}
	case value.List:
		for range rapid.IntRange(0, 3).Draw(t, "length") {
			elements = append(elements, Attribute(t, depth-1))
		}
	case value.Map:
		// Some of the names are those of DynamoDB's types.
		for _, name := range rapid.SliceOfNDistinct(rapid.SampledFrom([]string{"S", "M", "Item", "a\"\n", "é"}), 0, 3, rapid.ID).Draw(t, "names") {
			key, _ := value.NewText(name)
			elements = append(elements, key, Attribute(t, depth-1))
		}
	default:
		return Value(t, value.Type{Kind: kind})
	}
	v, err := value.NewNested(kind, elements)
	if err != nil {
		t.Fatalf("drew an invalid %s: %v", kind, err)
	}
	return v
}
