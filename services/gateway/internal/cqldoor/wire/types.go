package wire

import (
	"fmt"
	"strings"

	"github.com/hengedb/henge/pkg/value"
)

// option is a type's number in the protocol, and its class in Cassandra, which names it where there is no number.
type option struct {
	id    int
	class string
}

const (
	customID   = 0x00
	classScope = "org.apache.cassandra.db.marshal."
)

var options = [...]option{
	value.Bigint: {0x02, "Long"}, value.Blob: {0x03, "Bytes"}, value.Boolean: {0x04, "Boolean"}, value.Decimal: {0x06, "Decimal"},
	value.Double: {0x07, "Double"}, value.Float: {0x08, "Float"}, value.Int: {0x09, "Int32"}, value.Timestamp: {0x0B, "Timestamp"},
	value.UUID: {0x0C, "UUID"}, value.Text: {0x0D, "UTF8"}, value.Varint: {0x0E, "Integer"}, value.TimeUUID: {0x0F, "TimeUUID"},
	value.Inet: {0x10, "InetAddress"}, value.Date: {0x11, "SimpleDate"}, value.Time: {0x12, "Time"}, value.Smallint: {0x13, "Short"},
	value.Tinyint: {0x14, "Byte"}, value.Duration: {0x15, "Duration"},
	value.List: {0x20, "List"}, value.Map: {0x21, "Map"}, value.Set: {0x22, "Set"}, value.Tuple: {0x31, "Tuple"},
	// No statement shows these as they are.
	value.Any: {0x03, "Bytes"}, value.Null: {0x03, "Bytes"}, value.Number: {0x06, "Decimal"},
}

func optionOf(t value.Type) option {
	switch {
	case t.ASCII:
		return option{0x01, "Ascii"}
	case t.Counter:
		return option{0x05, "CounterColumn"}
	case t.Dimension > 0:
		return option{customID, "Vector"}
	case t.Name != "":
		return option{0x30, "User"}
	default:
		return options[t.Kind]
	}
}

// appendType takes the keyspace of any user types.
func appendType(out []byte, version int, keyspace string, t value.Type) []byte {
	id := optionOf(t).id
	if id == customID || t.Kind == value.Duration && version == V4 {
		return appendString(appendShort(out, customID), className(keyspace, t, false))
	}
	if out = appendShort(out, id); t.Name != "" {
		out = appendStrings(out, keyspace, t.Name)
	}
	if t.Kind == value.Tuple {
		out = appendShort(out, len(t.Elements))
	}
	for i, element := range t.Elements {
		if t.Name != "" {
			out = appendString(out, t.Fields[i])
		}
		out = appendType(out, version, keyspace, element)
	}
	return out
}

// className says that a type is frozen only if it is not within one that is known to be.
func className(keyspace string, t value.Type, withinFrozen bool) string {
	name := classScope + optionOf(t).class + "Type"
	if t.Dimension > 0 {
		return fmt.Sprintf("%s(%s , %d)", name, className(keyspace, t.Elements[0], withinFrozen), t.Dimension)
	}
	var parts []string
	if t.Name != "" {
		parts = []string{keyspace, fmt.Sprintf("%x", t.Name)}
	}
	for i, element := range t.Elements {
		part := className(keyspace, element, true)
		if t.Name != "" {
			part = fmt.Sprintf("%x:%s", t.Fields[i], part)
		}
		parts = append(parts, part)
	}
	if len(parts) > 0 {
		name += "(" + strings.Join(parts, ",") + ")"
	}
	if t.Divisible() && !withinFrozen {
		return classScope + "FrozenType(" + name + ")"
	}
	return name
}
