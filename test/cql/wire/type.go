package wire

import (
	"regexp"
	"strconv"
	"strings"
)

// Type is a column's type, as the protocol gives it.
type Type struct {
	// Name is a native type's, or list, set, map, tuple, user, vector or custom.
	Name  string
	Parts []Type
	// Fields names the parts of a user type.
	Fields []string
	// Label is a user type's name, or the Java class that version 4 gives for a duration or a vector.
	Label      string
	Dimensions int
}

var nativeNames = map[int]string{
	0x01: "ascii", 0x02: "bigint", 0x03: "blob", 0x04: "boolean", 0x05: "counter", 0x06: "decimal", 0x07: "double",
	0x08: "float", 0x09: "int", 0x0B: "timestamp", 0x0C: "uuid", 0x0D: "text", 0x0E: "varint", 0x0F: "timeuuid",
	0x10: "inet", 0x11: "date", 0x12: "time", 0x13: "smallint", 0x14: "tinyint",
}

func readType(r *reader) Type {
	switch id := r.short(); id {
	case 0x00:
		return customType(r.string())
	case 0x20:
		return Type{Name: "list", Parts: []Type{readType(r)}}
	case 0x21:
		return Type{Name: "map", Parts: []Type{readType(r), readType(r)}}
	case 0x22:
		return Type{Name: "set", Parts: []Type{readType(r)}}
	case 0x30:
		t := Type{Name: "user", Label: r.string() + "." + r.string()}
		for range r.short() {
			t.Fields, t.Parts = append(t.Fields, r.string()), append(t.Parts, readType(r))
		}
		return t
	case 0x31:
		t := Type{Name: "tuple"}
		for range r.short() {
			t.Parts = append(t.Parts, readType(r))
		}
		return t
	default:
		r.broken = r.broken || nativeNames[id] == ""
		return Type{Name: nativeNames[id]}
	}
}

// classPrefix is printed as a tilde.
const classPrefix = "org.apache.cassandra.db.marshal."

var (
	vectorClass = regexp.MustCompile(`^~VectorType\(~(\w+) ?, ?(\d+)\)$`)
	// vectorElements are the types of element that are printed as numbers. Other vectors are printed as bytes.
	vectorElements = map[string]string{"FloatType": "float", "DoubleType": "double", "Int32Type": "int", "LongType": "bigint"}
)

func customType(class string) Type {
	t := Type{Name: "custom", Label: strings.ReplaceAll(class, classPrefix, "~")}
	if t.Label == "~DurationType" {
		t.Name = "duration"
	} else if match := vectorClass.FindStringSubmatch(t.Label); match != nil && vectorElements[match[1]] != "" {
		t.Name, t.Parts = "vector", []Type{{Name: vectorElements[match[1]]}}
		t.Dimensions, _ = strconv.Atoi(match[2])
	}
	return t
}

func (t Type) String() string {
	parts := make([]string, len(t.Parts))
	for i, part := range t.Parts {
		parts[i] = part.String()
		if t.Name == "user" {
			parts[i] = t.Fields[i] + " " + parts[i]
		}
	}
	switch {
	case t.Name == "user":
		return t.Label + "{" + strings.Join(parts, ", ") + "}"
	case t.Label != "":
		return "'" + t.Label + "'"
	case len(parts) > 0:
		return t.Name + "<" + strings.Join(parts, ", ") + ">"
	}
	return t.Name
}
