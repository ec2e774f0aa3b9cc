package rowjson

import (
	"slices"
	"strings"

	"github.com/go-faster/jx"

	"github.com/hengedb/henge/pkg/dynamojson"
)

// Shape is what a JSON document looks like, whether or not its values are valid.
type Shape int

// The shapes.
const (
	// OtherShape is anything that DynamoDB does not write.
	OtherShape Shape = iota
	// BareItem is {"id": {"S": "a"}}, which is also a plain row of maps.
	BareItem
	// WrappedItem is {"Item": {"id": {"S": "a"}}}, a line of a full export.
	WrappedItem
	// ItemChange is a line of an incremental export: an item's keys, and its images.
	ItemChange
)

// ShapeOf returns a document's shape.
func ShapeOf(text []byte) Shape {
	switch {
	case every(text, isAttribute):
		return BareItem
	case every(text, func(name string, content []byte) bool { return name == "Item" && every(content, isAttribute) }):
		return WrappedItem
	case isChange(text):
		return ItemChange
	default:
		return OtherShape
	}
}

// isAttribute ignores letter case, which some of AWS's tools change, so that their files are not taken for plain.
func isAttribute(_ string, text []byte) bool {
	fields := 0
	return every(text, func(name string, _ []byte) bool {
		fields++
		return fields == 1 && slices.Contains(dynamojson.Types, dynamojson.Type(strings.ToUpper(name)))
	})
}

func isChange(text []byte) bool {
	keyed := false
	return every(text, func(name string, content []byte) bool {
		keyed = keyed || (name == "Keys" || name == "Key") && every(content, isAttribute)
		return slices.Contains([]string{"Metadata", "Keys", "Key", "NewImage", "OldImage"}, name)
	}) && keyed
}

// every reports whether text is an object that has fields, all of which pass.
func every(text []byte, passes func(name string, content []byte) bool) bool {
	d := jx.DecodeBytes(text)
	object, err := d.ObjIter()
	if err != nil {
		return false
	}
	found := false
	for ; object.Next(); found = true {
		name := string(object.Key())
		if content, err := d.Raw(); err != nil || !passes(name, content) {
			return false
		}
	}
	return found && object.Err() == nil
}

// unwrapItem returns the item in {"Item": ...}, or else text. A bare item whose one attribute is named
// Item is not mistaken for that: the attribute is its key, and so its content is a string.
func unwrapItem(text []byte) []byte {
	var item []byte
	sole := every(text, func(name string, content []byte) bool {
		first := item == nil
		item = content
		return first && name == "Item"
	})
	isString := func(_ string, content []byte) bool { return jx.DecodeBytes(content).Next() == jx.String }
	if !sole || jx.DecodeBytes(item).Next() != jx.Object || isAttribute("", item) && every(item, isString) {
		return text
	}
	return item
}
