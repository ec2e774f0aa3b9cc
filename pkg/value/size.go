package value

import "bytes"

// Size returns what the value counts for in an item, by DynamoDB's rules. The kinds that only CQL has
// count as it serializes them.
func (v Value) Size() (size int) {
	switch kind := v.Kind(); kind {
	case Any:
		return 0
	case Null:
		return 1
	case Number:
		return numberSize(v.Bytes())
	case Varint, Decimal, Duration, Tuple:
		return len(AppendSerialized(nil, v))
	case List, Set, Map:
		count := 0
		for element := range v.Elements() {
			size, count = size+element.Size(), count+1
		}
		if kind == Map {
			count /= 2
		}
		return size + kind.Overhead(count)
	default:
		return len(v.Bytes())
	}
}

// Overhead returns what a collection with that many elements counts for beyond their own sizes.
func (k Kind) Overhead(elements int) int {
	if k == Set {
		return 0
	}
	return 3 + elements
}

// numberSize takes canonical text, which has no exponent.
func numberSize(text []byte) int {
	size := 1
	if text[0] == '-' {
		size, text = 2, text[1:]
	}
	integer, fraction, _ := bytes.Cut(text, []byte{'.'})
	if integer = bytes.TrimLeft(integer, "0"); len(integer) == 0 {
		fraction = bytes.TrimLeft(fraction, "0")
	} else if len(fraction) == 0 {
		integer = bytes.TrimRight(integer, "0")
	}
	return size + (len(integer)+1)/2 + (len(fraction)+1)/2
}
